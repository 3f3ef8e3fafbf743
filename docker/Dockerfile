FROM python:3.14-slim

# "[match]" adds matching by meaning and the links by description. "[neural]" adds the reader too, and 6 GB.
ARG EXTRAS=""

COPY pyproject.toml README.md requirements.lock /source/
COPY kgengine /source/kgengine
COPY queries /source/queries
COPY loaders /source/loaders
RUN pip install --no-cache-dir --constraint /source/requirements.lock "/source${EXTRAS}"
RUN useradd --create-home kgengine && install -d -o kgengine /data

USER kgengine
ENV KGENGINE_GRAPH=/data/graph KGENGINE_CACHE=/data/cache HF_HOME=/data/models
WORKDIR /data
CMD ["kgengine", "--help"]
