#!/bin/sh
# Writes new secrets for docker-compose.yml to .env, or to the file that is named.
set -eu
file=${1:-"$(dirname "$0")/../.env"}
if [ -e "$file" ]; then
    echo "$file exists, and is left as it is: the records are lost without its master key." >&2
    exit 1
fi

umask 077
{
    echo "CALLMEMORY_MASTER_KEY=$(head -c 32 /dev/urandom | base64)"
    for name in POSTGRES_PASSWORD RECORDS_PASSWORD TEMPORAL_PASSWORD \
        WEAVIATE_API_KEY WEAVIATE_CLUSTER_PASSWORD S3_ACCESS_KEY S3_SECRET_KEY; do
        echo "$name=$(od -An -N20 -tx1 /dev/urandom | tr -d ' \n')"
    done
} >"$file"
echo "Wrote $file. Keep a copy of CALLMEMORY_MASTER_KEY, apart from your backups."
