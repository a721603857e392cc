# promtool test rules k8s/alerts-test.yaml
rule_files: [base/alerts.yaml]

tests:
  - name: a job that stays away is down, and one that comes back is not
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_refinery_commit_id{job_name="gone"}'
        values: 7x10 stale
      - series: 'flink_taskmanager_job_task_operator_refinery_commit_id{job_name="back", job_id="a"}'
        values: 7x10 stale
      - series: 'flink_taskmanager_job_task_operator_refinery_commit_id{job_name="back", job_id="b"}'
        values: _x14 8x20
    alert_rule_test:
      - eval_time: 15m
        alertname: RefineryJobDown
        exp_alerts: []
      - eval_time: 25m
        alertname: RefineryJobDown
        exp_alerts:
          - exp_labels: {job_name: gone, severity: critical}
            exp_annotations: {summary: "gone is not running. refinery status says why."}
      - eval_time: 25m
        alertname: RefineryJobRestarting
        exp_alerts: []

  - name: a job that keeps starting
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_refinery_commit_id{job_name="shop", job_id="1"}'
        values: _x3 7 stale
      - series: 'flink_taskmanager_job_task_operator_refinery_commit_id{job_name="shop", job_id="2"}'
        values: _x6 7 stale
      - series: 'flink_taskmanager_job_task_operator_refinery_commit_id{job_name="shop", job_id="3"}'
        values: _x9 7 stale
      - series: 'flink_taskmanager_job_task_operator_refinery_commit_id{job_name="shop", job_id="4"}'
        values: _x12 7 stale
      - series: 'flink_taskmanager_job_task_operator_refinery_commit_id{job_name="shop", job_id="5"}'
        values: _x15 7 stale
      - series: 'flink_taskmanager_job_task_operator_refinery_commit_id{job_name="shop", job_id="6"}'
        values: _x18 7 stale
    alert_rule_test:
      - eval_time: 16m
        alertname: RefineryJobRestarting
        exp_alerts: []
      - eval_time: 20m
        alertname: RefineryJobRestarting
        exp_alerts:
          - exp_labels: {job_name: shop, severity: warning}
            exp_annotations: {summary: "shop has started 6 times in half an hour."}

  - name: a problem that lasts, and one that passes
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_refinery_problems{job_name="mart"}'
        values: 1x20
      - series: 'flink_taskmanager_job_task_operator_refinery_problems{job_name="ml"}'
        values: 0x10 1x9
    alert_rule_test:
      - eval_time: 15m
        alertname: RefineryProblems
        exp_alerts:
          - exp_labels: {job_name: mart, severity: critical}
            exp_annotations: {summary: "A destination or a table of mart is held up. refinery status says why."}

  - name: a pause that lasts, and one that later records end
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_refinery_paused_tables{job_name="shop"}'
        values: 2x20
      - series: 'flink_taskmanager_job_task_operator_refinery_paused_tables{job_name="ml"}'
        values: 1x5 0x14
    alert_rule_test:
      - eval_time: 15m
        alertname: RefineryTablesPaused
        exp_alerts:
          - exp_labels: {job_name: shop, severity: critical}
            exp_annotations: {summary: "shop has paused tables. refinery status says which, and why."}

  - name: only a stuck job is stale, not an idle one or an hourly consumer
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_refinery_source_freshness_seconds{job_name="stuck", source="orders"}'
        values: 0+60x60
      - series: 'flink_taskmanager_job_task_operator_refinery_interval_seconds{job_name="stuck"}'
        values: 10x60
      - series: 'flink_taskmanager_job_task_operator_refinery_source_freshness_seconds{job_name="idle", source="orders"}'
        values: 4x60
      - series: 'flink_taskmanager_job_task_operator_refinery_interval_seconds{job_name="idle"}'
        values: 10x60
      - series: 'flink_taskmanager_job_task_operator_refinery_source_freshness_seconds{job_name="hourly", source="orders"}'
        values: 0+60x60
      - series: 'flink_taskmanager_job_task_operator_refinery_interval_seconds{job_name="hourly"}'
        values: 3610x60
    alert_rule_test:
      - eval_time: 60m
        alertname: RefineryTablesStale
        exp_alerts:
          - exp_labels: {job_name: stuck, severity: critical}
            exp_annotations: {summary: "The tables of stuck are over five minutes later than they should be."}

  - name: lag counts when it grows, not when it is large
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_refinery_source_lag{job_name="slow", source="orders"}'
        values: 0+100000x50
      - series: 'flink_taskmanager_job_task_operator_refinery_interval_seconds{job_name="slow"}'
        values: 10x50
      - series: 'flink_taskmanager_job_task_operator_refinery_source_lag{job_name="busy", source="orders"}'
        values: 5000000x50
      - series: 'flink_taskmanager_job_task_operator_refinery_interval_seconds{job_name="busy"}'
        values: 10x50
      - series: 'flink_taskmanager_job_task_operator_refinery_source_lag{job_name="hourly", source="orders"}'
        values: 0+100000x50
      - series: 'flink_taskmanager_job_task_operator_refinery_interval_seconds{job_name="hourly"}'
        values: 3610x50
    alert_rule_test:
      - eval_time: 45m
        alertname: RefineryLagGrowing
        exp_alerts:
          - exp_labels: {job_name: slow, source: orders, severity: warning}
            exp_annotations: {summary: "slow is falling behind orders."}

  - name: rejects count against the source's own limit, and not among a few records
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_refinery_source_records{job_name="shop", source="bad"}'
        values: 0+100x20
      - series: 'flink_taskmanager_job_task_operator_refinery_source_rejected_records{job_name="shop", source="bad"}'
        values: 0+20x20
      - series: 'flink_taskmanager_job_task_operator_refinery_source_max_rejects{job_name="shop", source="bad"}'
        values: 0.1x20
      - series: 'flink_taskmanager_job_task_operator_refinery_source_records{job_name="shop", source="lenient"}'
        values: 0+100x20
      - series: 'flink_taskmanager_job_task_operator_refinery_source_rejected_records{job_name="shop", source="lenient"}'
        values: 0+20x20
      - series: 'flink_taskmanager_job_task_operator_refinery_source_max_rejects{job_name="shop", source="lenient"}'
        values: 0.5x20
      - series: 'flink_taskmanager_job_task_operator_refinery_source_records{job_name="shop", source="few"}'
        values: 0+2x20
      - series: 'flink_taskmanager_job_task_operator_refinery_source_rejected_records{job_name="shop", source="few"}'
        values: 0+2x20
      - series: 'flink_taskmanager_job_task_operator_refinery_source_max_rejects{job_name="shop", source="few"}'
        values: 0.1x20
    alert_rule_test:
      - eval_time: 20m
        alertname: RefineryRejects
        exp_alerts:
          - exp_labels: {job_name: shop, source: bad, severity: warning}
            exp_annotations: {summary: "More of the records of bad are rejected than its max_rejects allows."}

  - name: orphans that stay, and orphans that heal
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_refinery_orphans{job_name="stay"}'
        values: 3x70 50x70
      - series: 'flink_taskmanager_job_task_operator_refinery_orphans{job_name="heal"}'
        values: 3x70 50x20 3x50
    alert_rule_test:
      - eval_time: 135m
        alertname: RefineryOrphansGrowing
        exp_alerts:
          - exp_labels: {job_name: stay, severity: warning}
            exp_annotations: {summary: "stay has had more missing parents for an hour than at any time two to three hours ago."}

  - name: slow commits and small files
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_refinery_commit_seconds{job_name="slow"}'
        values: 90x70
      - series: 'flink_taskmanager_job_task_operator_refinery_commit_seconds{job_name="once"}'
        values: 1x60 90 1x9
      - series: 'flink_taskmanager_job_task_operator_refinery_table_data_files{job_name="shop", table="small"}'
        values: 20000x70
      - series: 'flink_taskmanager_job_task_operator_refinery_table_delete_files{job_name="shop", table="small"}'
        values: 0x70
      - series: 'flink_taskmanager_job_task_operator_refinery_table_bytes{job_name="shop", table="small"}'
        values: 2e9x70
      - series: 'flink_taskmanager_job_task_operator_refinery_table_data_files{job_name="shop", table="large"}'
        values: 20000x70
      - series: 'flink_taskmanager_job_task_operator_refinery_table_delete_files{job_name="shop", table="large"}'
        values: 0x70
      - series: 'flink_taskmanager_job_task_operator_refinery_table_bytes{job_name="shop", table="large"}'
        values: 2e12x70
    alert_rule_test:
      - eval_time: 61m
        alertname: RefineryCommitsSlow
        exp_alerts:
          - exp_labels: {job_name: slow, severity: warning}
            exp_annotations: {summary: "The commits of slow take over a minute. Look at the catalog and the storage."}
      - eval_time: 65m
        alertname: RefinerySmallFiles
        exp_alerts:
          - exp_labels: {job_name: shop, table: small, severity: warning}
            exp_annotations: {summary: "small has many small files. Partition it more coarsely."}
