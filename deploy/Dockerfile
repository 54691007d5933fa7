# From the repository's root: docker build -f deploy/Dockerfile -t lexmesh .
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/lexmesh \
    && /opt/lexmesh/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.12-slim
COPY --from=build /opt/lexmesh /opt/lexmesh
RUN useradd --uid 10001 --user-group --home-dir /var/lib/lexmesh --no-create-home lexmesh \
    && install -d -o lexmesh -g lexmesh -m 700 /var/lib/lexmesh /var/cache/lexmesh /var/lib/lexmesh-admin
# Resources and models are downloaded into the cache on first start. None is part of the image.
ENV PATH=/opt/lexmesh/bin:$PATH \
    LEXMESH_HOME=/var/lib/lexmesh \
    LEXMESH_CACHE=/var/cache/lexmesh \
    HF_HOME=/var/cache/lexmesh/huggingface
USER 10001:10001
EXPOSE 7710
ENTRYPOINT ["lexmesh"]
CMD ["--help"]
