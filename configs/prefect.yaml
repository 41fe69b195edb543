# The nightly deployment on a Prefect work pool, whose workers have tagscore installed.
# Set the config's path as the workers see it, then: prefect deploy --prefect-file prefect.yaml --all
deployments:
  - name: newsroom
    entrypoint: tagscore.flows.evaluate.evaluate
    parameters:
      config: /srv/tagscore/newsroom.yaml
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC # as in the config's `schedule`, which decides the run's date
    work_pool:
      name: tagscore
pull: []
