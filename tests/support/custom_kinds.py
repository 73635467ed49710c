"""Stand-ins for the CRDs of the custom kinds that chipgate reads: no schema, no defaults and no controller."""

KUEUE = ("kueue.x-k8s.io", ("v1beta2", "v1beta1"))
NAMESPACED = {
    ("jobset.x-k8s.io", ("v1alpha2",)): ("JobSet",),
    ("leaderworkerset.x-k8s.io", ("v1",)): ("LeaderWorkerSet",),
    ("ray.io", ("v1", "v1alpha1")): ("RayCluster", "RayJob", "RayService"),
    ("kubeflow.org", ("v1",)): ("PyTorchJob", "TFJob", "JAXJob"),
    ("kubeflow.org", ("v2beta1", "v1")): ("MPIJob",),
    ("trainer.kubeflow.org", ("v1alpha1",)): ("TrainJob",),
    ("pathways-job.pathways.domain", ("v1",)): ("PathwaysJob",),
    ("resource.nvidia.com", ("v1beta1",)): ("ComputeDomain",),
    KUEUE: ("LocalQueue",),
}
CLUSTER_WIDE = {
    ("cloud.google.com", ("v1",)): ("ComputeClass",),
    KUEUE: ("ResourceFlavor", "ClusterQueue", "Cohort"),
}


def plural(kind):
    return kind.lower() + ("es" if kind.endswith("s") else "s")


def stub_definition(group, versions, kind, scope="Namespaced"):
    anything = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural(kind)}.{group}"},
        "spec": {
            "group": group,
            "scope": scope,
            "names": {"kind": kind, "plural": plural(kind)},
            "versions": [
                {"name": version, "served": True, "storage": version == versions[0], "schema": anything}
                for version in versions
            ],
        },
    }


def stub_definitions():
    return [
        stub_definition(group, versions, kind, scope)
        for scope, table in (("Namespaced", NAMESPACED), ("Cluster", CLUSTER_WIDE))
        for (group, versions), kinds in table.items()
        for kind in kinds
    ]
