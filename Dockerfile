FROM python:3.11-slim-bookworm AS base
# Numba's cache holds for one CPU model. "generic" kernels run on any, so none is compiled twice.
ENV PATH=/opt/ngramd/venv/bin:$PATH \
    NUMBA_CPU_NAME=generic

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
# Make all that a first start would: kernels, the starter, its spelling index, and bytecode (the
# standard library's too, which the base image lacks).
RUN NGRAMD_CACHE_DIR=/opt/ngramd/cache PYTHONPYCACHEPREFIX=/opt/ngramd/bytecode python -c "\
import ngramd.cli.main, ngramd.web.server; \
from ngramd import load, starter, warmup; \
warmup.compile_kernels(); \
load(starter.starter_path()).prepare_spelling()" \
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
# The volume may be empty or an older image's, so each start links this image's files into it.
ENTRYPOINT ["sh", "-c", "cp -R --symbolic-link --force /opt/ngramd/cache/. \"$NGRAMD_CACHE_DIR\" \
&& exec ngramd \"$@\"", "entrypoint"]
CMD ["serve"]
