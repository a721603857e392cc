# Prometheus rules over Refinery's metrics, as Flink's Prometheus reporter names them. See docs/operating/metrics.md.
groups:
  - name: refinery
    rules:
      - alert: RefineryJobDown
        expr: |
          max by (namespace, job_name) (max_over_time(flink_taskmanager_job_task_operator_refinery_commit_id[1d]))
          unless max by (namespace, job_name) (flink_taskmanager_job_task_operator_refinery_commit_id)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} is not running. refinery status says why."

      # Each start of a job has a new job_id.
      - alert: RefineryJobRestarting
        expr: |
          count by (namespace, job_name) (
            count by (namespace, job_name, job_id) (max_over_time(flink_taskmanager_job_task_operator_refinery_commit_id[30m]))
          ) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} has started {{ $value }} times in half an hour."

      # Destinations are written outside the job, so its lag does not show one that is away.
      - alert: RefineryProblems
        expr: max by (namespace, job_name) (flink_taskmanager_job_task_operator_refinery_problems) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "A destination or a table of {{ $labels.job_name }} is held up. refinery status says why."

      # The job goes on, so neither its lag nor its commits show this.
      - alert: RefineryTablesPaused
        expr: max by (namespace, job_name) (flink_taskmanager_job_task_operator_refinery_paused_tables) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} has paused tables. refinery status says which, and why."

      # A job may be behind by its own interval: commit_every, and a consumer's every.
      - alert: RefineryTablesStale
        expr: |
          max by (namespace, job_name) (flink_taskmanager_job_task_operator_refinery_source_freshness_seconds)
          > max by (namespace, job_name) (flink_taskmanager_job_task_operator_refinery_interval_seconds) + 300
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The tables of {{ $labels.job_name }} are over five minutes later than they should be."

      # A job that keeps up falls back to about the same lag with every commit.
      - alert: RefineryLagGrowing
        expr: |
          (
            max by (namespace, job_name, source) (min_over_time(flink_taskmanager_job_task_operator_refinery_source_lag[15m]))
            > 1.5 * max by (namespace, job_name, source) (max_over_time(flink_taskmanager_job_task_operator_refinery_source_lag[15m] offset 30m)) + 100000
          )
          and on (namespace, job_name) flink_taskmanager_job_task_operator_refinery_interval_seconds < 900
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} is falling behind {{ $labels.source }}."

      - alert: RefineryRejects
        expr: |
          sum by (namespace, job_name, source) (increase(flink_taskmanager_job_task_operator_refinery_source_rejected_records[15m]))
          / (sum by (namespace, job_name, source) (increase(flink_taskmanager_job_task_operator_refinery_source_records[15m])) >= 100)
          > max by (namespace, job_name, source) (flink_taskmanager_job_task_operator_refinery_source_max_rejects)
        labels: {severity: warning}
        annotations:
          summary: "More of the records of {{ $labels.source }} are rejected than its max_rejects allows."

      # Parents that are merely late bring the count down again.
      - alert: RefineryOrphansGrowing
        expr: |
          max by (namespace, job_name) (min_over_time(flink_taskmanager_job_task_operator_refinery_orphans[1h]))
          > max by (namespace, job_name) (max_over_time(flink_taskmanager_job_task_operator_refinery_orphans[1h] offset 2h))
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} has had more missing parents for an hour than at any time two to three hours ago."

      - alert: RefineryCommitsSlow
        expr: max by (namespace, job_name) (flink_taskmanager_job_task_operator_refinery_commit_seconds) > 60
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The commits of {{ $labels.job_name }} take over a minute. Look at the catalog and the storage."

      - alert: RefinerySmallFiles
        expr: |
          max by (namespace, job_name, table) (
            flink_taskmanager_job_task_operator_refinery_table_data_files + flink_taskmanager_job_task_operator_refinery_table_delete_files > 10000
            and flink_taskmanager_job_task_operator_refinery_table_bytes / flink_taskmanager_job_task_operator_refinery_table_data_files < 1e6
          )
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has many small files. Partition it more coarsely."
