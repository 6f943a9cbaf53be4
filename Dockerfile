FROM python:3.11-slim-bookworm AS base
# Numba would compile for this very processor, and again on each other one. The image holds kernels
# for a kind of processor instead: "generic" for any, and the much faster FAST_CPU (AVX2).
ENV PATH=/opt/ngramd/venv/bin:$PATH \
    FAST_CPU=x86-64-v3

FROM base AS build
WORKDIR /source
COPY .ci/constraints.txt ./
RUN python -m venv --without-pip /opt/ngramd/venv \
    && pip --python /opt/ngramd/venv install \
        --no-cache-dir --no-compile --no-deps --only-binary :all: --requirement constraints.txt
COPY pyproject.toml README.md LICENSE ./
COPY service service
RUN pip --python /opt/ngramd/venv install --no-cache-dir --no-compile --no-deps . \
    && pip --python /opt/ngramd/venv check
# Make all that a first start would: kernels, the starter, its spelling indexes, and bytecode (the
# standard library's too, which the base image lacks).
RUN export NUMBA_CPU_FEATURES= PYTHONPYCACHEPREFIX=/opt/ngramd/bytecode; \
    warm_up() { NUMBA_CPU_NAME=$1 NGRAMD_CACHE_DIR=/opt/ngramd/cache/$1 python -c "\
import ngramd.cli.main, ngramd.web.server.main; \
from ngramd import load, starter, warmup; \
warmup.compile_kernels(); $2"; }; \
    if ld.so --help | grep -q "$FAST_CPU (supported"; then warm_up "$FAST_CPU"; fi & \
    warm_up generic "load(starter.starter_path()).prepare_spelling()" \
    && wait $! \
    && find /opt/ngramd/cache -name "*.lock" -delete \
    && chmod -R a+rX /opt/ngramd

FROM base
COPY --from=build /opt/ngramd /opt/ngramd
# The cache folder is the one place written to, by whichever user the container runs as.
RUN mkdir /models && mkdir --mode 1777 /var/cache/ngramd
ENV NGRAMD_CACHE_DIR=/var/cache/ngramd \
    NGRAMD_HOST=0.0.0.0 \
    NGRAMD_MODELS=/models \
    NGRAMD_PORT=8000 \
    PYTHONDONTWRITEBYTECODE=1 \
    PYTHONPYCACHEPREFIX=/opt/ngramd/bytecode \
    TMPDIR=/var/cache/ngramd
USER 10001:10001
VOLUME /var/cache/ngramd
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m CMD ["python", "-S", "-c", "\
import http.client, os, sys; \
service = http.client.HTTPConnection('127.0.0.1', os.environ['NGRAMD_PORT']); \
service.request('GET', '/readyz'); \
sys.exit(service.getresponse().status != 200)"]
# The volume may be empty or an older image's, so each start links this image's files into it:
# the generic ones, then over them the kernels that suit this processor. A volume keeps the owners
# of its files, so each user has a folder of its own there.
ENTRYPOINT ["sh", "-ec", "\
cpu=generic; \
if [ -d /opt/ngramd/cache/$FAST_CPU ] && ld.so --help | grep -q \"$FAST_CPU (supported\"; \
then cpu=$FAST_CPU; fi; \
export NUMBA_CPU_FEATURES= NUMBA_CPU_NAME=${NUMBA_CPU_NAME:-$cpu}; \
export NGRAMD_CACHE_DIR=\"$NGRAMD_CACHE_DIR/$(id -u)\"; \
mkdir -p \"$NGRAMD_CACHE_DIR\"; \
for kind in generic $NUMBA_CPU_NAME; do \
if [ -d /opt/ngramd/cache/$kind ]; \
then cp -R --symbolic-link --force /opt/ngramd/cache/$kind/. \"$NGRAMD_CACHE_DIR\"; fi; \
done; \
exec ngramd \"$@\"", "entrypoint"]
CMD ["serve"]
