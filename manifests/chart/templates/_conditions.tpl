{{/*
The CEL of matchConditions. A condition that errors refuses the object under `Fail` and skips the webhook under
`Ignore`, so every field is selected with `.?`.
*/}}

{{/* False for updates that no rule can object to, such as the removal of a finalizer. */}}
{{- define "chipgate.newOrChanged" -}}
oldObject == null || !has(object.metadata.deletionTimestamp) && (object.?spec != oldObject.?spec ||
  object.metadata.?labels != oldObject.metadata.?labels ||
  object.metadata.?annotations != oldObject.metadata.?annotations)
{{- end -}}

{{/* From an entry of files/shapes.yaml. It must hold wherever chipgate.readers.kubernetes finds a subject. */}}
{{- define "chipgate.usesAccelerators" -}}
({{ .templates }}).exists(t,
  t.?metadata.?annotations[?'chipgate/tpu'].hasValue() ||
  t.?spec.?resourceClaims[?0].hasValue() ||
  [?t.?spec.?containers, ?t.?spec.?initContainers].exists(containers, containers.exists(c,
    c.?resources.?claims[?0].hasValue() ||
    [?c.?resources.?limits, ?c.?resources.?requests].exists(amounts, amounts.exists(name,
      name == 'google.com/tpu' || name.startsWith('nvidia.com/'))))) ||
  t.?spec.?nodeSelector.orValue({}).exists(key,
    {{- include "chipgate.selectsAccelerators" (list "key" "[t.spec.nodeSelector[key]]") | nindent 4 }}) ||
  t.?spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
    .exists(term, term.?matchExpressions.orValue([]).exists(e,
      {{- include "chipgate.selectsAccelerators" (list "e.?key.orValue('')" "e.?values.orValue([])") | nindent 6 }})))
{{- end -}}

{{/* From (list <CEL for a node label's key> <CEL for the list of values wanted>). */}}
{{- define "chipgate.selectsAccelerators" -}}
{{ first . }}.matches('^(cloud[.]google[.]com/(gke-tpu-|gke-accelerator|gke-gpu-|compute-class)|nvidia[.]com/)') ||
{{ first . }} in ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'] &&
  {{ last . }}.exists(machine, machine.matches('^([ag][0-9]|ct[0-9]|tpu)'))
{{- end -}}
