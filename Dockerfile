FROM python:3.11.14-slim-bookworm AS base
ENV PATH=/opt/callmemory/bin:$PATH \
    HF_HOME=/opt/models \
    HF_HUB_DISABLE_TELEMETRY=1 \
    PYTHONUNBUFFERED=1

FROM base AS build
WORKDIR /source
COPY pyproject.toml constraints.txt ./
# The dependencies first, so that a change of code does not install them again.
RUN python -m venv /opt/callmemory \
    && python -c 'import tomllib; \
print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
        > requirements.txt \
    && pip install --no-cache-dir --constraint constraints.txt --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .
ARG EMBEDDING_MODEL=Xenova/all-MiniLM-L6-v2
# The built-in extractor needs the default model, whichever one search uses.
RUN python -c 'import os; from callmemory.search.embedding import Embedder; \
Embedder.load(); Embedder.load(os.environ["EMBEDDING_MODEL"])' \
    && chmod -R a+rX /opt/models

FROM base
ARG EMBEDDING_MODEL=Xenova/all-MiniLM-L6-v2
RUN useradd --uid 10001 --no-create-home callmemory
COPY --from=build /opt /opt
ENV CALLMEMORY_EMBEDDING_MODEL=$EMBEDDING_MODEL \
    CALLMEMORY_HOST=0.0.0.0 \
    CALLMEMORY_METRICS_HOST=0.0.0.0 \
    HF_HUB_OFFLINE=1
USER 10001
EXPOSE 8080
ENTRYPOINT ["callmemory"]
CMD ["serve"]
