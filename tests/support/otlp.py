"""An OTLP/HTTP receiver on loopback, which decodes what it gets with OpenTelemetry's own protobuf definitions."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


class Receiver(ThreadingHTTPServer):
    """`spans` holds every span, `metrics` the latest of each name, and `services` each sender's service.name."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.spans, self.metrics, self.services = [], {}, set()

    def take_traces(self, body):
        for source in ExportTraceServiceRequest.FromString(body).resource_spans:
            self.services.add(texts(source.resource.attributes)["service.name"])
            self.spans += [span for scope in source.scope_spans for span in scope.spans]

    def take_metrics(self, body):
        for source in ExportMetricsServiceRequest.FromString(body).resource_metrics:
            self.services.add(texts(source.resource.attributes)["service.name"])
            self.metrics |= {metric.name: metric for scope in source.scope_metrics for metric in scope.metrics}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        take = {"/v1/traces": self.server.take_traces, "/v1/metrics": self.server.take_metrics}[self.path]
        take(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()


@contextmanager
def otlp_receiver():
    with Receiver() as receiver:
        Thread(target=receiver.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()


def texts(attributes):
    return {attribute.key: attribute.value.string_value for attribute in attributes}
