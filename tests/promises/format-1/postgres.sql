CREATE SCHEMA released;
CREATE TABLE released.comparisons (
    run_id text NOT NULL,
    name text,
    as_of date,
    model text NOT NULL,
    slice text NOT NULL,
    slice_value text NOT NULL,
    metric text NOT NULL,
    compared_to text,
    difference double precision,
    lower double precision,
    upper double precision,
    higher_is_better boolean
);
COMMENT ON COLUMN released.comparisons.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.comparisons.name IS 'The config''s name.';
COMMENT ON COLUMN released.comparisons.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.comparisons.model IS 'The model''s name in the config.';
COMMENT ON COLUMN released.comparisons.slice IS 'What the articles are split by; `all` for the whole population.';
COMMENT ON COLUMN released.comparisons.slice_value IS 'Which part of that split; `all` for the whole population.';
COMMENT ON COLUMN released.comparisons.metric IS 'A name from `metric_catalog`.';
COMMENT ON COLUMN released.comparisons.compared_to IS 'The reference model.';
COMMENT ON COLUMN released.comparisons.difference IS 'The model''s value less the reference''s.';
COMMENT ON COLUMN released.comparisons.lower IS 'The lower end of a 95% interval; null if none is sound.';
COMMENT ON COLUMN released.comparisons.upper IS 'The upper end of a 95% interval; null if none is sound.';
COMMENT ON COLUMN released.comparisons.higher_is_better IS 'Null if neither direction is better.';
CREATE TABLE released.confusions (
    run_id text NOT NULL,
    name text,
    as_of date,
    model text NOT NULL,
    missed text NOT NULL,
    invented text NOT NULL,
    articles bigint,
    missed_name text,
    invented_name text
);
COMMENT ON COLUMN released.confusions.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.confusions.name IS 'The config''s name.';
COMMENT ON COLUMN released.confusions.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.confusions.model IS 'The model''s name in the config.';
COMMENT ON COLUMN released.confusions.missed IS 'The topic that is true but not predicted.';
COMMENT ON COLUMN released.confusions.invented IS 'The topic that is predicted but not true.';
COMMENT ON COLUMN released.confusions.articles IS 'The articles with both errors.';
COMMENT ON COLUMN released.confusions.missed_name IS 'The missed topic''s name.';
COMMENT ON COLUMN released.confusions.invented_name IS 'The invented topic''s name.';
CREATE TABLE released.runs (
    run_id text NOT NULL,
    name text,
    as_of date,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    articles bigint,
    topics bigint,
    plan text,
    shards bigint,
    shards_reused bigint,
    config text,
    version text,
    format_version bigint
);
COMMENT ON COLUMN released.runs.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.runs.name IS 'The config''s name.';
COMMENT ON COLUMN released.runs.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.runs.started_at IS 'When the run started.';
COMMENT ON COLUMN released.runs.finished_at IS 'When its numbers were ready.';
COMMENT ON COLUMN released.runs.articles IS 'N, the size of the population.';
COMMENT ON COLUMN released.runs.topics IS 'L, the number of topics.';
COMMENT ON COLUMN released.runs.plan IS '`aligned` or `hashed`.';
COMMENT ON COLUMN released.runs.shards IS 'How many shards were added up.';
COMMENT ON COLUMN released.runs.shards_reused IS 'How many of them an earlier run had counted.';
COMMENT ON COLUMN released.runs.config IS 'The settings, as JSON.';
COMMENT ON COLUMN released.runs.version IS 'The version of tagscore.';
COMMENT ON COLUMN released.runs.format_version IS 'The version of these tables.';
CREATE VIEW released.daily_runs AS
 SELECT max(runs.run_id) AS run_id,
    runs.name,
    runs.as_of,
    row_number() OVER (PARTITION BY runs.name ORDER BY runs.as_of DESC) AS age
   FROM released.runs
  GROUP BY runs.name, runs.as_of;
COMMENT ON VIEW released.daily_runs IS 'One row per name and date: its newest run. `age` is 1 for the latest date, 2 for the one before. [6f71a2e0]';
CREATE TABLE released.examples (
    run_id text NOT NULL,
    name text,
    as_of date,
    model text NOT NULL,
    topic text NOT NULL,
    kind text NOT NULL,
    article_id text NOT NULL,
    topic_name text,
    "position" bigint,
    score double precision,
    headline text
);
COMMENT ON COLUMN released.examples.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.examples.name IS 'The config''s name.';
COMMENT ON COLUMN released.examples.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.examples.model IS 'The model''s name in the config.';
COMMENT ON COLUMN released.examples.topic IS 'The topic, after aliases.';
COMMENT ON COLUMN released.examples.kind IS '`missed` or `invented`.';
COMMENT ON COLUMN released.examples.article_id IS 'The article.';
COMMENT ON COLUMN released.examples.topic_name IS 'The topic''s name in `topics`, if it has one.';
COMMENT ON COLUMN released.examples."position" IS '1 for the worst of its topic and kind.';
COMMENT ON COLUMN released.examples.score IS 'Null if the model gave none.';
COMMENT ON COLUMN released.examples.headline IS 'From `articles`.';
CREATE TABLE released.findings (
    run_id text,
    name text,
    as_of date,
    model text,
    code text,
    level text,
    message text
);
COMMENT ON COLUMN released.findings.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.findings.name IS 'The config''s name.';
COMMENT ON COLUMN released.findings.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.findings.model IS 'Null if the finding is about the whole run.';
COMMENT ON COLUMN released.findings.code IS 'The kind of finding.';
COMMENT ON COLUMN released.findings.level IS '`warning` or `info`.';
COMMENT ON COLUMN released.findings.message IS 'What was found, and what to do.';
CREATE TABLE released.gates (
    run_id text,
    name text,
    as_of date,
    gate bigint,
    model text,
    slice text,
    slice_value text,
    metric text,
    topic text,
    value double precision,
    bound double precision,
    passed boolean,
    message text
);
COMMENT ON COLUMN released.gates.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.gates.name IS 'The config''s name.';
COMMENT ON COLUMN released.gates.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.gates.gate IS 'Its position in the config, from 1.';
COMMENT ON COLUMN released.gates.model IS 'The model''s name in the config.';
COMMENT ON COLUMN released.gates.slice IS 'What the articles are split by; `all` for the whole population.';
COMMENT ON COLUMN released.gates.slice_value IS 'Which part of that split; `all` for the whole population.';
COMMENT ON COLUMN released.gates.metric IS 'A name from `metric_catalog`.';
COMMENT ON COLUMN released.gates.topic IS 'Null unless the gate is on one topic.';
COMMENT ON COLUMN released.gates.value IS 'Null if missing, which fails.';
COMMENT ON COLUMN released.gates.bound IS 'The bound that it broke, or else the nearest one.';
COMMENT ON COLUMN released.gates.passed IS 'Whether it passed.';
COMMENT ON COLUMN released.gates.message IS 'The outcome in words.';
CREATE TABLE released.inputs (
    run_id text NOT NULL,
    name text,
    as_of date,
    source text NOT NULL,
    partition text NOT NULL,
    files bigint,
    rows bigint,
    changed boolean,
    change text,
    fingerprint text
);
COMMENT ON COLUMN released.inputs.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.inputs.name IS 'The config''s name.';
COMMENT ON COLUMN released.inputs.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.inputs.source IS '`truth`, `articles` or a model.';
COMMENT ON COLUMN released.inputs.partition IS 'Like `date=2026-03-01`; `all` for files outside partitions.';
COMMENT ON COLUMN released.inputs.files IS '0 if the partition was removed.';
COMMENT ON COLUMN released.inputs.rows IS 'As pairs, after lists and wide tables are unpacked.';
COMMENT ON COLUMN released.inputs.changed IS 'Whether it differs from the last run of the same name.';
COMMENT ON COLUMN released.inputs.change IS '`added`, `rewritten`, `removed` or null.';
COMMENT ON COLUMN released.inputs.fingerprint IS 'Changes whenever its files do.';
CREATE TABLE released.metrics (
    run_id text NOT NULL,
    name text,
    as_of date,
    model text NOT NULL,
    slice text NOT NULL,
    slice_value text NOT NULL,
    metric text NOT NULL,
    value double precision,
    empty_baseline double precision,
    higher_is_better boolean,
    articles bigint,
    lower double precision,
    upper double precision
);
COMMENT ON COLUMN released.metrics.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.metrics.name IS 'The config''s name.';
COMMENT ON COLUMN released.metrics.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.metrics.model IS 'The model''s name in the config.';
COMMENT ON COLUMN released.metrics.slice IS 'What the articles are split by; `all` for the whole population.';
COMMENT ON COLUMN released.metrics.slice_value IS 'Which part of that split; `all` for the whole population.';
COMMENT ON COLUMN released.metrics.metric IS 'A name from `metric_catalog`.';
COMMENT ON COLUMN released.metrics.value IS 'Null if undefined.';
COMMENT ON COLUMN released.metrics.empty_baseline IS 'What predicting nothing scores.';
COMMENT ON COLUMN released.metrics.higher_is_better IS 'Null if neither direction is better.';
COMMENT ON COLUMN released.metrics.articles IS 'The articles in the slice value.';
COMMENT ON COLUMN released.metrics.lower IS 'The lower end of a 95% interval; null if none is sound.';
COMMENT ON COLUMN released.metrics.upper IS 'The upper end of a 95% interval; null if none is sound.';
CREATE VIEW released.latest_metrics AS
 SELECT metrics.run_id,
    metrics.name,
    metrics.as_of,
    metrics.model,
    metrics.slice,
    metrics.slice_value,
    metrics.metric,
    metrics.value,
    metrics.empty_baseline,
    metrics.higher_is_better,
    metrics.articles,
    metrics.lower,
    metrics.upper
   FROM released.metrics
  WHERE (metrics.run_id IN ( SELECT daily_runs.run_id
           FROM released.daily_runs
          WHERE (daily_runs.age = 1)));
COMMENT ON VIEW released.latest_metrics IS 'One row per name, model, slice value and metric, from the latest date. [ef7a0d5d]';
CREATE TABLE released.topic_metrics (
    run_id text NOT NULL,
    name text,
    as_of date,
    model text NOT NULL,
    slice text NOT NULL,
    slice_value text NOT NULL,
    topic text NOT NULL,
    topic_name text,
    tp bigint,
    fp bigint,
    fn bigint,
    tn bigint,
    support bigint,
    "precision" double precision,
    recall double precision,
    f1 double precision,
    cost double precision,
    precision_lower double precision,
    precision_upper double precision,
    recall_lower double precision,
    recall_upper double precision,
    average_precision double precision,
    roc_auc double precision
);
COMMENT ON COLUMN released.topic_metrics.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.topic_metrics.name IS 'The config''s name.';
COMMENT ON COLUMN released.topic_metrics.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.topic_metrics.model IS 'The model''s name in the config.';
COMMENT ON COLUMN released.topic_metrics.slice IS 'What the articles are split by; `all` for the whole population.';
COMMENT ON COLUMN released.topic_metrics.slice_value IS 'Which part of that split; `all` for the whole population.';
COMMENT ON COLUMN released.topic_metrics.topic IS 'The topic, after aliases.';
COMMENT ON COLUMN released.topic_metrics.topic_name IS 'The topic''s name in `topics`, if it has one.';
COMMENT ON COLUMN released.topic_metrics.tp IS 'Tags that are true and predicted.';
COMMENT ON COLUMN released.topic_metrics.fp IS 'Invented tags: predicted but not true.';
COMMENT ON COLUMN released.topic_metrics.fn IS 'Missed tags: true but not predicted.';
COMMENT ON COLUMN released.topic_metrics.tn IS 'Articles where the topic is neither true nor predicted.';
COMMENT ON COLUMN released.topic_metrics.support IS 'Articles where the topic is true.';
COMMENT ON COLUMN released.topic_metrics."precision" IS 'Null if the topic is never predicted.';
COMMENT ON COLUMN released.topic_metrics.recall IS 'Null if the topic is never true.';
COMMENT ON COLUMN released.topic_metrics.f1 IS 'Null if the topic is neither true nor predicted anywhere.';
COMMENT ON COLUMN released.topic_metrics.cost IS 'The summed `costs` of its invented and missed tags.';
COMMENT ON COLUMN released.topic_metrics.precision_lower IS 'The lower end of a 95% interval; null if none is sound.';
COMMENT ON COLUMN released.topic_metrics.precision_upper IS 'The upper end of a 95% interval; null if none is sound.';
COMMENT ON COLUMN released.topic_metrics.recall_lower IS 'The lower end of a 95% interval; null if none is sound.';
COMMENT ON COLUMN released.topic_metrics.recall_upper IS 'The upper end of a 95% interval; null if none is sound.';
COMMENT ON COLUMN released.topic_metrics.average_precision IS 'For scored models, in the slice `all`.';
COMMENT ON COLUMN released.topic_metrics.roc_auc IS 'For scored models, in the slice `all`.';
CREATE VIEW released.latest_topics AS
 SELECT topic_metrics.run_id,
    topic_metrics.name,
    topic_metrics.as_of,
    topic_metrics.model,
    topic_metrics.slice,
    topic_metrics.slice_value,
    topic_metrics.topic,
    topic_metrics.topic_name,
    row_number() OVER (PARTITION BY topic_metrics.name, topic_metrics.model, topic_metrics.slice, topic_metrics.slice_value ORDER BY topic_metrics.cost DESC, topic_metrics.support DESC, topic_metrics.topic) AS cost_rank,
    topic_metrics.cost,
    topic_metrics.tp,
    topic_metrics.fp,
    topic_metrics.fn,
    topic_metrics.support,
    topic_metrics."precision",
    topic_metrics.recall,
    topic_metrics.f1
   FROM released.topic_metrics
  WHERE (topic_metrics.run_id IN ( SELECT daily_runs.run_id
           FROM released.daily_runs
          WHERE (daily_runs.age = 1)));
COMMENT ON VIEW released.latest_topics IS 'One row per name, model, slice value and topic, from the latest date. Topics are ranked by [b7aff902]';
CREATE TABLE released.metric_catalog (
    run_id text NOT NULL,
    name text,
    as_of date,
    metric text NOT NULL,
    title text,
    description text,
    higher_is_better boolean
);
COMMENT ON COLUMN released.metric_catalog.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.metric_catalog.name IS 'The config''s name.';
COMMENT ON COLUMN released.metric_catalog.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.metric_catalog.metric IS 'The metric''s name.';
COMMENT ON COLUMN released.metric_catalog.title IS 'Its name for people.';
COMMENT ON COLUMN released.metric_catalog.description IS 'What it measures.';
COMMENT ON COLUMN released.metric_catalog.higher_is_better IS 'Null if neither direction is better.';
CREATE VIEW released.metric_history AS
 SELECT metrics.run_id,
    metrics.name,
    metrics.as_of,
    metrics.model,
    metrics.slice,
    metrics.slice_value,
    metrics.metric,
    metrics.value,
    metrics.empty_baseline,
    metrics.higher_is_better,
    metrics.articles,
    metrics.lower,
    metrics.upper
   FROM released.metrics
  WHERE (metrics.run_id IN ( SELECT daily_runs.run_id
           FROM released.daily_runs));
COMMENT ON VIEW released.metric_history IS 'One row per name, date, model, slice value and metric. A rerun replaces its date. [faba4fbd]';
CREATE TABLE released.threshold_curve (
    run_id text,
    name text,
    as_of date,
    model text,
    topic text,
    threshold double precision,
    topic_name text,
    tp bigint,
    fp bigint,
    fn bigint
);
COMMENT ON COLUMN released.threshold_curve.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.threshold_curve.name IS 'The config''s name.';
COMMENT ON COLUMN released.threshold_curve.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.threshold_curve.model IS 'The model''s name in the config.';
COMMENT ON COLUMN released.threshold_curve.topic IS 'Null for all topics at once.';
COMMENT ON COLUMN released.threshold_curve.threshold IS 'A point of the grid.';
COMMENT ON COLUMN released.threshold_curve.topic_name IS 'The topic''s name in `topics`, if it has one.';
COMMENT ON COLUMN released.threshold_curve.tp IS 'Tags that are true and predicted.';
COMMENT ON COLUMN released.threshold_curve.fp IS 'Invented tags: predicted but not true.';
COMMENT ON COLUMN released.threshold_curve.fn IS 'Missed tags: true but not predicted.';
CREATE TABLE released.thresholds (
    run_id text,
    name text,
    as_of date,
    model text,
    topic text,
    topic_name text,
    threshold double precision,
    tuned_threshold double precision,
    objective text,
    held_out_present double precision,
    held_out_global double precision,
    held_out_tuned double precision
);
COMMENT ON COLUMN released.thresholds.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.thresholds.name IS 'The config''s name.';
COMMENT ON COLUMN released.thresholds.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.thresholds.model IS 'The model''s name in the config.';
COMMENT ON COLUMN released.thresholds.topic IS 'Null for the global threshold.';
COMMENT ON COLUMN released.thresholds.topic_name IS 'The topic''s name in `topics`, if it has one.';
COMMENT ON COLUMN released.thresholds.threshold IS 'The threshold to use.';
COMMENT ON COLUMN released.thresholds.tuned_threshold IS 'The topic''s own best; null if it is too rare.';
COMMENT ON COLUMN released.thresholds.objective IS 'The metric that the advice improves.';
COMMENT ON COLUMN released.thresholds.held_out_present IS 'Global row: the objective with today''s settings.';
COMMENT ON COLUMN released.thresholds.held_out_global IS 'Global row: the objective with the global threshold.';
COMMENT ON COLUMN released.thresholds.held_out_tuned IS 'Global row: the objective with the tuned thresholds.';
CREATE VIEW released.topic_changes AS
 WITH two_dates AS (
         SELECT daily_runs.run_id,
            daily_runs.name,
            daily_runs.as_of,
            daily_runs.age,
            max(daily_runs.as_of) OVER (PARTITION BY daily_runs.name) AS latest_as_of,
            min(daily_runs.as_of) OVER (PARTITION BY daily_runs.name) AS previous_as_of
           FROM released.daily_runs
          WHERE (daily_runs.age <= 2)
        ), sides AS (
         SELECT two_dates.name,
            two_dates.latest_as_of AS as_of,
            two_dates.previous_as_of,
            topic_metrics.model,
            topic_metrics.slice,
            topic_metrics.slice_value,
            topic_metrics.topic,
            max(topic_metrics.topic_name) AS topic_name,
            max(topic_metrics.support) FILTER (WHERE (two_dates.age = 1)) AS support,
            max(topic_metrics.support) FILTER (WHERE (two_dates.age = 2)) AS previous_support,
            max(topic_metrics.f1) FILTER (WHERE (two_dates.age = 1)) AS f1,
            max(topic_metrics.f1) FILTER (WHERE (two_dates.age = 2)) AS previous_f1,
            max(topic_metrics.cost) FILTER (WHERE (two_dates.age = 1)) AS cost,
            max(topic_metrics.cost) FILTER (WHERE (two_dates.age = 2)) AS previous_cost
           FROM (released.topic_metrics
             JOIN two_dates USING (run_id))
          WHERE (two_dates.latest_as_of <> two_dates.previous_as_of)
          GROUP BY two_dates.name, two_dates.latest_as_of, two_dates.previous_as_of, topic_metrics.model, topic_metrics.slice, topic_metrics.slice_value, topic_metrics.topic
        )
 SELECT sides.name,
    sides.as_of,
    sides.previous_as_of,
    sides.model,
    sides.slice,
    sides.slice_value,
    sides.topic,
    sides.topic_name,
    sides.support,
    sides.previous_support,
    sides.f1,
    sides.previous_f1,
    sides.cost,
    sides.previous_cost,
    (sides.f1 - sides.previous_f1) AS f1_change,
    (COALESCE(sides.cost, (0)::double precision) - COALESCE(sides.previous_cost, (0)::double precision)) AS cost_change
   FROM sides;
COMMENT ON VIEW released.topic_changes IS 'One row per name, model, slice value and topic of the latest date or the one before it. [21f2c0a9]';
CREATE TABLE released.topic_traits (
    run_id text NOT NULL,
    name text,
    as_of date,
    source text NOT NULL,
    topic text NOT NULL,
    topic_name text,
    articles bigint,
    irlbl double precision,
    scumble double precision
);
COMMENT ON COLUMN released.topic_traits.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.topic_traits.name IS 'The config''s name.';
COMMENT ON COLUMN released.topic_traits.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.topic_traits.source IS '`truth` or a model.';
COMMENT ON COLUMN released.topic_traits.topic IS 'The topic, after aliases.';
COMMENT ON COLUMN released.topic_traits.topic_name IS 'The topic''s name in `topics`, if it has one.';
COMMENT ON COLUMN released.topic_traits.articles IS 'Articles that the source gives the topic.';
COMMENT ON COLUMN released.topic_traits.irlbl IS 'The commonest topic''s articles divided by this one''s.';
COMMENT ON COLUMN released.topic_traits.scumble IS 'Mean SCUMBLE of its articles.';
CREATE TABLE released.traits (
    run_id text NOT NULL,
    name text,
    as_of date,
    source text NOT NULL,
    trait text NOT NULL,
    value double precision
);
COMMENT ON COLUMN released.traits.run_id IS 'The run. Ids sort by start time.';
COMMENT ON COLUMN released.traits.name IS 'The config''s name.';
COMMENT ON COLUMN released.traits.as_of IS 'The date that the run is for.';
COMMENT ON COLUMN released.traits.source IS '`truth` or a model.';
COMMENT ON COLUMN released.traits.trait IS 'A property of the source''s tags, such as `cardinality`.';
COMMENT ON COLUMN released.traits.value IS 'Null if undefined.';
ALTER TABLE ONLY released.comparisons
    ADD CONSTRAINT comparisons_pkey PRIMARY KEY (run_id, model, slice, slice_value, metric);
ALTER TABLE ONLY released.confusions
    ADD CONSTRAINT confusions_pkey PRIMARY KEY (run_id, model, missed, invented);
ALTER TABLE ONLY released.examples
    ADD CONSTRAINT examples_pkey PRIMARY KEY (run_id, model, topic, kind, article_id);
ALTER TABLE ONLY released.inputs
    ADD CONSTRAINT inputs_pkey PRIMARY KEY (run_id, source, partition);
ALTER TABLE ONLY released.metric_catalog
    ADD CONSTRAINT metric_catalog_pkey PRIMARY KEY (run_id, metric);
ALTER TABLE ONLY released.metrics
    ADD CONSTRAINT metrics_pkey PRIMARY KEY (run_id, model, slice, slice_value, metric);
ALTER TABLE ONLY released.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY released.topic_metrics
    ADD CONSTRAINT topic_metrics_pkey PRIMARY KEY (run_id, model, slice, slice_value, topic);
ALTER TABLE ONLY released.topic_traits
    ADD CONSTRAINT topic_traits_pkey PRIMARY KEY (run_id, source, topic);
ALTER TABLE ONLY released.traits
    ADD CONSTRAINT traits_pkey PRIMARY KEY (run_id, source, trait);
CREATE INDEX comparisons_name_metric_as_of_idx ON released.comparisons USING btree (name, metric, as_of);
CREATE INDEX confusions_name_as_of_idx ON released.confusions USING btree (name, as_of);
CREATE INDEX examples_name_topic_as_of_idx ON released.examples USING btree (name, topic, as_of);
CREATE UNIQUE INDEX findings_key ON released.findings USING btree (run_id, COALESCE(model, ''::text), code);
CREATE INDEX findings_name_as_of_idx ON released.findings USING btree (name, as_of);
CREATE UNIQUE INDEX gates_key ON released.gates USING btree (run_id, gate, model, slice, COALESCE(slice_value, ''::text));
CREATE INDEX gates_name_metric_topic_as_of_idx ON released.gates USING btree (name, metric, topic, as_of);
CREATE INDEX inputs_name_as_of_idx ON released.inputs USING btree (name, as_of);
CREATE INDEX metric_catalog_name_metric_as_of_idx ON released.metric_catalog USING btree (name, metric, as_of);
CREATE INDEX metrics_name_metric_as_of_idx ON released.metrics USING btree (name, metric, as_of);
CREATE INDEX runs_name_as_of_idx ON released.runs USING btree (name, as_of);
CREATE UNIQUE INDEX threshold_curve_key ON released.threshold_curve USING btree (run_id, model, COALESCE(topic, ''::text), threshold);
CREATE INDEX threshold_curve_name_topic_as_of_idx ON released.threshold_curve USING btree (name, topic, as_of);
CREATE UNIQUE INDEX thresholds_key ON released.thresholds USING btree (run_id, model, COALESCE(topic, ''::text));
CREATE INDEX thresholds_name_topic_as_of_idx ON released.thresholds USING btree (name, topic, as_of);
CREATE INDEX topic_metrics_name_topic_as_of_idx ON released.topic_metrics USING btree (name, topic, as_of);
CREATE INDEX topic_traits_name_topic_as_of_idx ON released.topic_traits USING btree (name, topic, as_of);
CREATE INDEX traits_name_as_of_idx ON released.traits USING btree (name, as_of);
ALTER TABLE ONLY released.comparisons
    ADD CONSTRAINT comparisons_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.confusions
    ADD CONSTRAINT confusions_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.examples
    ADD CONSTRAINT examples_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.findings
    ADD CONSTRAINT findings_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.gates
    ADD CONSTRAINT gates_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.inputs
    ADD CONSTRAINT inputs_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.metric_catalog
    ADD CONSTRAINT metric_catalog_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.metrics
    ADD CONSTRAINT metrics_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.threshold_curve
    ADD CONSTRAINT threshold_curve_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.thresholds
    ADD CONSTRAINT thresholds_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.topic_metrics
    ADD CONSTRAINT topic_metrics_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.topic_traits
    ADD CONSTRAINT topic_traits_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY released.traits
    ADD CONSTRAINT traits_run_id_fkey FOREIGN KEY (run_id) REFERENCES released.runs(run_id) ON DELETE CASCADE;
