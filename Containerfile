# The grader with the toolchains of its built-in languages, for a Mac or Windows. See docs/how-to/install.md.

ARG RUST_IMAGE=docker.io/library/rust:1-slim-trixie
ARG DEBIAN_IMAGE=docker.io/library/debian:trixie-slim

FROM $RUST_IMAGE AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock askama.toml build.rs README.md ./
COPY docs/troubleshooting.md docs/
COPY examples examples
COPY problems problems
COPY src src
RUN cargo build --locked --release && cp -a "$(rustc --print sysroot)" /opt/rust && rm -rf /opt/rust/share

FROM $DEBIAN_IMAGE
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates catch2 default-jdk-headless g++ golang-go junit4 junit5 libgtest-dev libjson-simple-java make nodejs \
        python3 python3-pip python3-pytest \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/rust /opt/rust
COPY --from=build /source/target/release/grader /usr/local/bin/grader
ENV PATH=/usr/local/bin:/usr/bin:/bin:/opt/rust/bin LANG=C.UTF-8
WORKDIR /course
ENTRYPOINT ["grader"]
CMD ["--help"]
