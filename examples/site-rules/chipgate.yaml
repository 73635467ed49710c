plugins: [policies/site_rules.py]
rules:
  site-large-slice-needs-queue: {most_chips: 64}
