# From the top of the repository: docker build -t mayfly -f docker/Dockerfile .
FROM debian:bookworm-slim AS build
WORKDIR /src
# GCC and CMake come from conda-forge, since Debian's are too old.
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
COPY scripts/toolchain.sh scripts/
RUN bash -ec 'source scripts/toolchain.sh; install_packages server; provide_build_tools'
COPY . .
RUN bash -ec 'source scripts/toolchain.sh; build release mayfly-server; \
      cmake --install build --component server --strip --prefix /installed'

FROM debian:bookworm-slim
# 999 is also the user of the official Redis image, so its volumes stay writable.
RUN apt-get update \
 && apt-get install -y --no-install-recommends libfmt9 libmimalloc2.0 libspdlog1.10 libxxhash0 \
      libssl3 liblua5.1-0 libmsgpackc2 liblzf1 libisal2 libsystemd0 \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --system --gid 999 mayfly \
 && useradd --system --uid 999 --gid mayfly --home-dir /data mayfly \
 && install -d -o mayfly -g mayfly /data
COPY --from=build /installed /usr/local/
COPY docker/entrypoint.sh /usr/local/bin/mayfly-entrypoint
COPY docker/healthcheck.sh /usr/local/bin/mayfly-healthcheck
# Running the server here fails the build if a library is missing above.
RUN ln -s mayfly-server /usr/local/bin/redis-server && mayfly-server --version

USER 999:999
VOLUME /data
WORKDIR /data
EXPOSE 6379
HEALTHCHECK --interval=10s --timeout=3s --start-period=10s CMD ["mayfly-healthcheck"]
ENTRYPOINT ["mayfly-entrypoint"]
CMD ["mayfly-server"]
