# Any image will do that has `python3` 3.11 or later with the venv module.
ARG BASE=docker.io/library/python:3.13-slim

FROM ${BASE} AS build
COPY . /src
# pip writes the bytecode, which a read-only container cannot. The client's asyncio twin is 68 MB that we never import.
RUN python3 -m venv /opt/chipgate \
 && /opt/chipgate/bin/pip install --no-cache-dir "/src[webhook]" \
 && /opt/chipgate/bin/pip uninstall --yes pip setuptools \
 && rm -rf /opt/chipgate/lib/python3*/site-packages/kubernetes/aio \
 && /opt/chipgate/bin/python -c "import chipgate_webhook.serve, chipgate_webhook.kube"

FROM ${BASE}
COPY --from=build /opt/chipgate /opt/chipgate
ENV PATH=/opt/chipgate/bin:$PATH
USER 65532:65532
EXPOSE 10250
ENTRYPOINT ["chipgate"]
CMD ["--help"]
