-- Run once, on PostgreSQL's first start.
\getenv records_password RECORDS_PASSWORD
\getenv temporal_password TEMPORAL_PASSWORD

CREATE ROLE callmemory LOGIN PASSWORD :'records_password';
CREATE DATABASE callmemory OWNER callmemory;

CREATE ROLE temporal LOGIN PASSWORD :'temporal_password';
CREATE DATABASE temporal OWNER temporal;
CREATE DATABASE temporal_visibility OWNER temporal;

REVOKE CONNECT ON DATABASE callmemory, temporal, temporal_visibility FROM PUBLIC;
