# docs/install.md says how to run the image.
FROM rust:1-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path crates/cli --root /out

FROM debian:bookworm-slim
# The system's authorities are for webhooks and etcd.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -m 0700 -o 65532 -g 65532 /var/lib/skeg
COPY --from=build /out/bin/skeg /usr/local/bin/
USER 65532:65532
VOLUME /var/lib/skeg
EXPOSE 6443
# A published port does not reach the container's loopback. `docker run --publish` decides who can connect.
ENTRYPOINT ["skeg", "serve", "--data-dir=/var/lib/skeg", "--bind-address=0.0.0.0"]
