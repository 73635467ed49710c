from tests.e2e.installation import installed
from tests.e2e.verdicts import denied
from tests.support.chart import rendered
from tests.support.manifests import job, tpu_spec

PLUGIN = '''\
from chipgate import Problem, Workload, rule


@rule("site-needs-queue", on=Workload)
def needs_queue(workload, context):
    """Accelerator work goes through a queue."""
    if workload.queue is None:
        yield Problem("no queue is named", workload.at)
'''


def test_a_plugin_from_the_charts_values_judges_jobs(control_plane, api):
    objects = rendered(plugins={"site.py": PLUGIN}, policy={"plugins": ["plugins/site.py"]})
    queued = job(tpu_spec(), metadata={"labels": {"kueue.x-k8s.io/queue-name": "research"}})
    with installed(control_plane, objects):
        assert denied(api.create(job(tpu_spec()), dry_run=True)) == {"site-needs-queue"}
        assert denied(api.create(queued, dry_run=True)) == set()
