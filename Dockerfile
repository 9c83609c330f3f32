FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/playground/bin:$PATH \
    PLAYGROUND_PROGRAMS_DIR=/opt/programs

FROM base AS build
WORKDIR /source
COPY requirements.lock .
RUN python -m venv /opt/playground \
 && pip install --no-cache-dir --no-deps --require-hashes --requirement requirements.lock
COPY . .
# The build installs Node to make the page's bundle. Node stays out of the image.
RUN PLAYGROUND_PROGRAMS_DIR=/tmp/build-programs pip install --no-cache-dir --no-deps .
ARG PLAYGROUND_KUBE_VERSIONS=""
RUN chart-playground install && rm -rf /opt/programs/.index

FROM base
RUN groupadd --gid 10001 playground && useradd --uid 10001 --gid 10001 --no-create-home playground
COPY --from=build /opt/programs /opt/programs
COPY --from=build /opt/playground /opt/playground
ARG PLAYGROUND_KUBE_VERSIONS=""
# All that lasts is in the database, so the data folder holds only what each start makes again.
ENV PLAYGROUND_KUBE_VERSIONS=$PLAYGROUND_KUBE_VERSIONS \
    PLAYGROUND_DATA_DIR=/tmp/data
USER 10001:10001
EXPOSE 8000
ENTRYPOINT ["chart-playground"]
CMD ["web", "--host=0.0.0.0", "--port=8000"]
