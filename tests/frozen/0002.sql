BEGIN TRANSACTION;
CREATE TABLE gof_basis (
	dataset_id INTEGER NOT NULL,
	shapers TEXT NOT NULL,
	n_dropped INTEGER NOT NULL, obstacle TEXT, contested BOOLEAN NOT NULL,
	CONSTRAINT pk_gof_basis PRIMARY KEY (dataset_id),
	CONSTRAINT fk_gof_basis_gof_dataset FOREIGN KEY(dataset_id) REFERENCES gof_dataset (id)
);
INSERT INTO "gof_basis" VALUES(1,'[1]',0,NULL,0);
INSERT INTO "gof_basis" VALUES(2,'[3]',0,NULL,0);
CREATE TABLE gof_dataset (
	id INTEGER NOT NULL,
	name TEXT NOT NULL,
	CONSTRAINT pk_gof_dataset PRIMARY KEY (id),
	CONSTRAINT uq_gof_dataset_name UNIQUE (name)
);
INSERT INTO "gof_dataset" VALUES(1,'river');
INSERT INTO "gof_dataset" VALUES(2,'houses');
CREATE TABLE gof_event (
	dataset_id INTEGER NOT NULL,
	number INTEGER NOT NULL,
	kind TEXT NOT NULL,
	recorded_at BIGINT NOT NULL,
	holds_from BIGINT NOT NULL,
	revision INTEGER NOT NULL,
	version_id INTEGER,
	alias TEXT,
	CONSTRAINT pk_gof_event PRIMARY KEY (dataset_id, number),
	CONSTRAINT ck_gof_event_kind CHECK (kind IN ('samples', 'configure', 'run', 'archive', 'restore', 'promote')),
	CONSTRAINT fk_gof_event_gof_revision FOREIGN KEY(dataset_id, revision) REFERENCES gof_revision (dataset_id, number),
	CONSTRAINT fk_gof_event_gof_version FOREIGN KEY(version_id) REFERENCES gof_version (id)
);
INSERT INTO "gof_event" VALUES(1,1,'samples',1798895187173483,-4611686018427387904,1,NULL,NULL);
INSERT INTO "gof_event" VALUES(1,2,'run',1704067200000000,1704067200000000,1,1,NULL);
INSERT INTO "gof_event" VALUES(1,3,'promote',1706745600000000,1706745600000000,1,1,'production');
INSERT INTO "gof_event" VALUES(1,4,'run',1709251200000000,1709251200000000,1,2,NULL);
INSERT INTO "gof_event" VALUES(1,5,'samples',1711929600000000,1711929600000000,2,NULL,NULL);
INSERT INTO "gof_event" VALUES(2,1,'samples',1704067200000000,-4611686018427387904,1,NULL,NULL);
INSERT INTO "gof_event" VALUES(2,2,'run',1704067200000000,1704067200000000,1,3,NULL);
INSERT INTO "gof_event" VALUES(2,3,'archive',1706745600000000,1706745600000000,1,3,NULL);
INSERT INTO "gof_event" VALUES(2,4,'restore',1709251200000000,1709251200000000,1,3,NULL);
CREATE TABLE gof_label (
	dataset_id INTEGER NOT NULL,
	kind INTEGER NOT NULL,
	code INTEGER NOT NULL,
	label TEXT NOT NULL,
	CONSTRAINT pk_gof_label PRIMARY KEY (dataset_id, kind, code),
	CONSTRAINT fk_gof_label_gof_dataset FOREIGN KEY(dataset_id) REFERENCES gof_dataset (id)
)
 WITHOUT ROWID

;
INSERT INTO "gof_label" VALUES(1,1,1,'01');
INSERT INTO "gof_label" VALUES(1,2,1,'{"flow": "base"}');
INSERT INTO "gof_label" VALUES(1,2,2,'{"flow": "storm"}');
INSERT INTO "gof_label" VALUES(2,0,-2147483648,'a');
CREATE TABLE gof_label_block (
	dataset_id INTEGER NOT NULL,
	kind INTEGER NOT NULL,
	code INTEGER NOT NULL,
	data BLOB NOT NULL,
	CONSTRAINT pk_gof_label_block PRIMARY KEY (dataset_id, kind, code),
	CONSTRAINT fk_gof_label_block_gof_dataset FOREIGN KEY(dataset_id) REFERENCES gof_dataset (id)
);
INSERT INTO "gof_label_block" VALUES(1,1,1,X'3031');
INSERT INTO "gof_label_block" VALUES(1,2,1,X'7B22666C6F77223A202262617365227D007B22666C6F77223A202273746F726D227D');
INSERT INTO "gof_label_block" VALUES(2,0,-2147483648,X'61');
CREATE TABLE gof_lead (
	dataset_id INTEGER NOT NULL,
	event INTEGER NOT NULL,
	version_id INTEGER,
	rmse DOUBLE,
	CONSTRAINT pk_gof_lead PRIMARY KEY (dataset_id, event),
	CONSTRAINT fk_gof_lead_gof_event FOREIGN KEY(dataset_id, event) REFERENCES gof_event (dataset_id, number),
	CONSTRAINT fk_gof_lead_gof_version FOREIGN KEY(version_id) REFERENCES gof_version (id)
);
INSERT INTO "gof_lead" VALUES(1,2,1,2.70801280154532);
INSERT INTO "gof_lead" VALUES(1,4,2,1.41421356237309514547e+00);
INSERT INTO "gof_lead" VALUES(2,2,3,1.0);
INSERT INTO "gof_lead" VALUES(2,3,NULL,NULL);
INSERT INTO "gof_lead" VALUES(2,4,3,1.0);
CREATE TABLE gof_match (
	version_id INTEGER NOT NULL,
	sample INTEGER NOT NULL,
	predicted DOUBLE NOT NULL,
	CONSTRAINT pk_gof_match PRIMARY KEY (version_id, sample),
	CONSTRAINT fk_gof_match_gof_version FOREIGN KEY(version_id) REFERENCES gof_version (id)
)
 WITHOUT ROWID

;
INSERT INTO "gof_match" VALUES(1,0,13.0);
INSERT INTO "gof_match" VALUES(1,1,23.0);
INSERT INTO "gof_match" VALUES(1,2,33.0);
INSERT INTO "gof_match" VALUES(2,0,9.0);
INSERT INTO "gof_match" VALUES(2,1,19.0);
INSERT INTO "gof_match" VALUES(2,2,29.0);
CREATE TABLE gof_model (
	dataset_id INTEGER NOT NULL,
	name TEXT NOT NULL,
	last_number BIGINT NOT NULL,
	CONSTRAINT pk_gof_model PRIMARY KEY (dataset_id, name),
	CONSTRAINT fk_gof_model_gof_dataset FOREIGN KEY(dataset_id) REFERENCES gof_dataset (id)
);
INSERT INTO "gof_model" VALUES(1,'linear',1);
INSERT INTO "gof_model" VALUES(1,'power',1);
INSERT INTO "gof_model" VALUES(2,'ridge',1);
CREATE TABLE gof_param (
	version_id INTEGER NOT NULL,
	event INTEGER NOT NULL,
	name TEXT NOT NULL,
	value TEXT NOT NULL,
	number DOUBLE,
	CONSTRAINT pk_gof_param PRIMARY KEY (version_id, event, name),
	CONSTRAINT fk_gof_param_gof_run FOREIGN KEY(version_id, event) REFERENCES gof_run (version_id, event)
)
 WITHOUT ROWID

;
INSERT INTO "gof_param" VALUES(3,2,'alpha','0.5',0.5);
INSERT INTO "gof_param" VALUES(3,2,'solver','svd',NULL);
CREATE TABLE gof_prediction (
	version_id INTEGER NOT NULL,
	series INTEGER NOT NULL,
	slot BIGINT NOT NULL,
	event INTEGER NOT NULL,
	value DOUBLE,
	CONSTRAINT pk_gof_prediction PRIMARY KEY (version_id, series, slot, event),
	CONSTRAINT ck_gof_prediction_finite CHECK (abs(value) <= 1.7976931348623157e308),
	CONSTRAINT fk_gof_prediction_gof_version FOREIGN KEY(version_id) REFERENCES gof_version (id)
)
 WITHOUT ROWID

;
INSERT INTO "gof_prediction" VALUES(1,1,1672588800000000,2,13.0);
INSERT INTO "gof_prediction" VALUES(1,1,1675267200000000,2,23.0);
INSERT INTO "gof_prediction" VALUES(1,1,1677686400000000,2,33.0);
INSERT INTO "gof_prediction" VALUES(1,1,1680361200000000,2,4.0);
INSERT INTO "gof_prediction" VALUES(2,1,1672588800000000,4,9.0);
INSERT INTO "gof_prediction" VALUES(2,1,1675267200000000,4,19.0);
INSERT INTO "gof_prediction" VALUES(2,1,1677686400000000,4,29.0);
INSERT INTO "gof_prediction" VALUES(2,1,1680361200000000,4,0.0);
INSERT INTO "gof_prediction" VALUES(3,0,-2147483648,2,2.0);
INSERT INTO "gof_prediction" VALUES(3,0,7,2,1.0);
CREATE TABLE gof_prediction_block (
	version_id INTEGER NOT NULL,
	event INTEGER NOT NULL,
	part INTEGER NOT NULL,
	first_slot BIGINT NOT NULL,
	last_slot BIGINT NOT NULL,
	data BLOB NOT NULL,
	CONSTRAINT pk_gof_prediction_block PRIMARY KEY (version_id, event, part),
	CONSTRAINT fk_gof_prediction_block_gof_version FOREIGN KEY(version_id) REFERENCES gof_version (id)
);
INSERT INTO "gof_prediction_block" VALUES(1,2,0,1672588800000000,1680361200000000,X'04000000730100000000000000000000000000000076008047ED35F1050000205C8AA5F3050000A0EACDD8F50500009C6B9447F80500760000000000002A40000000000000374000000000008040400000000000001040');
INSERT INTO "gof_prediction_block" VALUES(2,4,0,1672588800000000,1680361200000000,X'04000000730100000000000000000000000000000076008047ED35F1050000205C8AA5F3050000A0EACDD8F50500009C6B9447F8050076000000000000224000000000000033400000000000003D400000000000000000');
INSERT INTO "gof_prediction_block" VALUES(3,2,0,-2147483648,7,X'0200000076000000000000000000000000000000007600000080FFFFFFFF0700000000000000760000000000000040000000000000F03F');
CREATE TABLE "gof_revision" (
	dataset_id INTEGER NOT NULL,
	number INTEGER NOT NULL,
	first_event INTEGER NOT NULL,
	keyed_by TEXT,
	times TEXT,
	whole_days BOOLEAN NOT NULL,
	sole_site INTEGER NOT NULL,
	n_positions INTEGER NOT NULL,
	next_sample INTEGER NOT NULL,
	n_samples INTEGER NOT NULL,
	n_censored INTEGER NOT NULL,
	n_scorable INTEGER NOT NULL,
	matching TEXT,
	tolerance BIGINT,
	censored TEXT NOT NULL,
	min_coverage DOUBLE,
	tz TEXT,
	unit TEXT,
	CONSTRAINT pk_gof_revision PRIMARY KEY (dataset_id, number),
	CONSTRAINT fk_gof_revision_gof_dataset FOREIGN KEY(dataset_id) REFERENCES gof_dataset (id),
	CONSTRAINT ck_gof_revision_min_coverage CHECK (min_coverage BETWEEN 0 AND 1),
	CONSTRAINT ck_gof_revision_censored CHECK (censored IN ('exclude', 'limit', 'half')),
	CONSTRAINT ck_gof_revision_keyed_by CHECK (keyed_by IN ('id', 'position', 'time', 'site and time')),
	CONSTRAINT ck_gof_revision_times CHECK (times IN ('clock', 'instant', 'local')),
	CONSTRAINT ck_gof_revision_matching CHECK (matching IN ('exact', 'nearest', 'linear', 'daily', 'monthly'))
);
INSERT INTO "gof_revision" VALUES(1,1,0,'site and time','local',0,1,0,4,4,1,3,'nearest',1800000000,'exclude',NULL,'America/Chicago','mg/L');
INSERT INTO "gof_revision" VALUES(1,2,0,'site and time','local',0,1,0,4,4,1,3,'nearest',1800000000,'exclude',NULL,'America/Chicago','mg/L');
INSERT INTO "gof_revision" VALUES(2,1,0,'id',NULL,0,0,0,2,2,0,2,NULL,NULL,'exclude',NULL,NULL,NULL);
CREATE TABLE gof_run (
	version_id INTEGER NOT NULL,
	event INTEGER NOT NULL,
	n_predictions INTEGER NOT NULL,
	equation TEXT,
	note TEXT,
	file_name TEXT,
	file_hash TEXT,
	git_commit TEXT,
	git_dirty BOOLEAN,
	recorded_by TEXT,
	CONSTRAINT pk_gof_run PRIMARY KEY (version_id, event),
	CONSTRAINT fk_gof_run_gof_version FOREIGN KEY(version_id) REFERENCES gof_version (id)
)
 WITHOUT ROWID

;
INSERT INTO "gof_run" VALUES(1,2,4,'turb + 3','first fit',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "gof_run" VALUES(2,4,4,'turb**1 - 1',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "gof_run" VALUES(3,2,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE gof_sample (
	dataset_id INTEGER NOT NULL,
	number INTEGER NOT NULL,
	event INTEGER NOT NULL,
	series INTEGER NOT NULL,
	slot BIGINT NOT NULL,
	observed DOUBLE,
	censored INTEGER NOT NULL,
	site INTEGER NOT NULL,
	time BIGINT,
	attributes INTEGER NOT NULL,
	CONSTRAINT pk_gof_sample PRIMARY KEY (dataset_id, number, event),
	CONSTRAINT ck_gof_sample_finite CHECK (abs(observed) <= 1.7976931348623157e308),
	CONSTRAINT ck_gof_sample_censored CHECK (censored BETWEEN -1 AND 1),
	CONSTRAINT fk_gof_sample_gof_dataset FOREIGN KEY(dataset_id) REFERENCES gof_dataset (id)
)
 WITHOUT ROWID

;
INSERT INTO "gof_sample" VALUES(1,0,1,1,1672589400000000,10.0,0,1,1672589400000000,1);
INSERT INTO "gof_sample" VALUES(1,1,1,1,1675267800000000,20.0,0,1,1675267800000000,2);
INSERT INTO "gof_sample" VALUES(1,2,1,1,1677687000000000,31.0,0,1,1677687000000000,1);
INSERT INTO "gof_sample" VALUES(1,2,5,1,1677687000000000,30.0,0,1,1677687000000000,1);
INSERT INTO "gof_sample" VALUES(1,3,1,1,1680361800000000,2.0,-1,1,1680361800000000,1);
INSERT INTO "gof_sample" VALUES(2,0,1,0,-2147483648,1.0,0,0,NULL,0);
INSERT INTO "gof_sample" VALUES(2,1,1,0,7,2.0,0,0,NULL,0);
CREATE TABLE gof_sample_block (
	dataset_id INTEGER NOT NULL,
	event INTEGER NOT NULL,
	part INTEGER NOT NULL,
	first_slot BIGINT NOT NULL,
	last_slot BIGINT NOT NULL,
	data BLOB NOT NULL,
	CONSTRAINT pk_gof_sample_block PRIMARY KEY (dataset_id, event, part),
	CONSTRAINT fk_gof_sample_block_gof_dataset FOREIGN KEY(dataset_id) REFERENCES gof_dataset (id)
);
INSERT INTO "gof_sample_block" VALUES(1,1,0,1672589400000000,1680361800000000,X'0400000073010000000000000000000000000000007600C60A1136F1050000661FAEA5F3050000E6ADF1D8F5050000E22EB847F80500730000000000000000010000000000000076000000000000244000000000000034400000000000003F40000000000000004076000000000000000000000000000000000000000000000000FFFFFFFFFFFFFFFF73010000000000000000000000000000007600C60A1136F1050000661FAEA5F3050000E6ADF1D8F5050000E22EB847F80500760100000000000000020000000000000001000000000000000100000000000000');
INSERT INTO "gof_sample_block" VALUES(1,5,0,1677687000000000,1677687000000000,X'010000007601000000000000007600E6ADF1D8F50500760200000000000000760000000000003E407600000000000000007601000000000000007600E6ADF1D8F50500760100000000000000');
INSERT INTO "gof_sample_block" VALUES(2,1,0,-2147483648,7,X'0200000076000000000000000000000000000000007600000080FFFFFFFF0700000000000000760000000000000000010000000000000076000000000000F03F00000000000000407600000000000000000000000000000000760000000000000000000000000000000076000000000000008000000000000000807600000000000000000000000000000000');
CREATE TABLE gof_schema_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT gof_schema_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "gof_schema_version" VALUES('0002');
CREATE TABLE gof_snapshot (
	version_id INTEGER NOT NULL,
	event INTEGER NOT NULL,
	digest BIGINT NOT NULL,
	moments BLOB NOT NULL,
	n INTEGER NOT NULL,
	mean_error DOUBLE,
	mare_pct DOUBLE,
	mse DOUBLE,
	rmse DOUBLE,
	r2 DOUBLE,
	nse DOUBLE,
	n_negative INTEGER NOT NULL,
	n_positive INTEGER NOT NULL,
	sign_p DOUBLE,
	sign_z DOUBLE,
	n_zero INTEGER NOT NULL,
	n_zero_observed INTEGER NOT NULL,
	mae DOUBLE,
	max_error DOUBLE,
	pbias_pct DOUBLE,
	r DOUBLE,
	kge_2009 DOUBLE,
	kge_2012 DOUBLE,
	rsr DOUBLE,
	CONSTRAINT pk_gof_snapshot PRIMARY KEY (version_id, event),
	CONSTRAINT ck_gof_snapshot_not_negative CHECK (n >= 0 AND rmse >= 0),
	CONSTRAINT fk_gof_snapshot_gof_version FOREIGN KEY(version_id) REFERENCES gof_version (id)
);
INSERT INTO "gof_snapshot" VALUES(1,2,757462374196674878,X'03000000000000000000000000000000030000000000000000000000000000000000000000002440ABAAAAAAAAAA24405655555555956B400000000000002A40000000000000244000000000000069400000000000406A4000000000000020400000000000003640000000000000204076A86E87EA76E03F0000000000000840',3,2.66666666666666651863e+00,1.71505376344085966877e+01,7.33333333333333303727e+00,2.70801280154532,9.9924471299093631238e-01,9.00302114803625430639e-01,0,3,0.25,1.15470053837925168416e+00,0,0,2.66666666666666651863e+00,3.0,1.31147540983606543103e+01,9.99622285161218426807e-01,8.60351215098202448672e-01,7.94386061607146642948e-01,3.15749719234039272208e-01);
INSERT INTO "gof_snapshot" VALUES(2,4,757462374196674878,X'03000000000000000300000000000000000000000000000000000000000000000000000000002440ABAAAAAAAAAA24405655555555956B400000000000002240000000000000244000000000000069400000000000406A4000000000000010C000000000000018400000000000001040763B54B74375CB3F0000000000000040',3,-1.33333333333333325931e+00,7.15053763440860290501e+00,2.0,1.41421356237309514547e+00,9.9924471299093631238e-01,0.972809667673716,3,0,0.25,1.15470053837925168416e+00,0,0,1.33333333333333325931e+00,2.0,-6.55737704918032715539e+00,9.99622285161218426807e-01,9.18747153926687154523e-01,0.931775218497434,1.64894912978793828362e-01);
INSERT INTO "gof_snapshot" VALUES(1,5,757462374196674878,X'03000000000000000000000000000000030000000000000000000000000000000000000000002440000000000000244000000000000069400000000000002A4000000000000024400000000000006940000000000000694000000000000022400000000000003B400000000000002240999999999999E13F0000000000000840',3,3.0,1.8333333333333332149e+01,9.0,3.0,1.0,0.865,0,3,0.25,1.15470053837925168416e+00,0,0,3.0,3.0,15.0,1.0,0.85,8.01220643641806451462e-01,3.67423461417476671098e-01);
INSERT INTO "gof_snapshot" VALUES(2,5,757462374196674878,X'0300000000000000030000000000000000000000000000000000000000000000000000000000244000000000000024400000000000006940000000000000224000000000000024400000000000006940000000000000694000000000000008C000000000000008400000000000000840787777777777C73F000000000000F03F',3,-1.0,6.11111111111111160454e+00,1.0,1.0,1.0,0.985,3,0,0.25,1.15470053837925168416e+00,0,0,1.0,1.0,-5.0,1.0,0.95,9.27404661978243671782e-01,1.22474487139158899617e-01);
INSERT INTO "gof_snapshot" VALUES(3,2,8298680722149878384,X'0200000000000000010000000000000001000000000000000000000000000000000000000000F03F000000000000E03F000000000000E03F0000000000000040000000000000E0BF000000000000E03F000000000000E0BF000000000000000000000000000000400000000000000040000000000000F83F000000000000F03F',2,0.0,75.0,1.0,1.0,1.0,-3.0,1,1,1.0,0.0,0,0,1.0,1.0,0.0,-1.0,-1.0,-1.0,2.0);
CREATE TABLE "gof_standing" (
	version_id INTEGER NOT NULL,
	dataset_id INTEGER NOT NULL,
	sort_key DOUBLE,
	n_own INTEGER NOT NULL,
	beats_winner BOOLEAN,
	n INTEGER NOT NULL,
	mean_error DOUBLE,
	mare_pct DOUBLE,
	mse DOUBLE,
	rmse DOUBLE,
	r2 DOUBLE,
	nse DOUBLE,
	n_negative INTEGER NOT NULL,
	n_positive INTEGER NOT NULL,
	sign_p DOUBLE,
	sign_z DOUBLE,
	n_zero INTEGER NOT NULL,
	n_zero_observed INTEGER NOT NULL,
	mae DOUBLE,
	max_error DOUBLE,
	pbias_pct DOUBLE,
	r DOUBLE,
	kge_2009 DOUBLE,
	kge_2012 DOUBLE,
	rsr DOUBLE,
	n_in_basis INTEGER,
	variation DOUBLE,
	n_shared INTEGER,
	own_score DOUBLE,
	winner_score DOUBLE,
	CONSTRAINT pk_gof_standing PRIMARY KEY (version_id),
	CONSTRAINT fk_gof_standing_gof_version FOREIGN KEY(version_id) REFERENCES gof_version (id),
	CONSTRAINT fk_gof_standing_gof_dataset FOREIGN KEY(dataset_id) REFERENCES gof_dataset (id)
);
INSERT INTO "gof_standing" VALUES(1,1,3.0,3,NULL,3,3.0,1.8333333333333332149e+01,9.0,3.0,1.0,0.865,0,3,0.25,1.15470053837925168416e+00,0,0,3.0,3.0,15.0,1.0,0.85,8.01220643641806451462e-01,3.67423461417476671098e-01,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "gof_standing" VALUES(2,1,1.0,3,NULL,3,-1.0,6.11111111111111160454e+00,1.0,1.0,1.0,0.985,3,0,0.25,1.15470053837925168416e+00,0,0,1.0,1.0,-5.0,1.0,0.95,9.27404661978243671782e-01,1.22474487139158899617e-01,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "gof_standing" VALUES(3,2,1.0,2,NULL,2,0.0,75.0,1.0,1.0,1.0,-3.0,1,1,1.0,0.0,0,0,1.0,1.0,0.0,-1.0,-1.0,-1.0,2.0,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE gof_version (
	id INTEGER NOT NULL,
	dataset_id INTEGER NOT NULL,
	model TEXT NOT NULL,
	version TEXT NOT NULL,
	first_event INTEGER NOT NULL,
	recorded_at BIGINT NOT NULL, params_digest BIGINT,
	CONSTRAINT pk_gof_version PRIMARY KEY (id),
	CONSTRAINT fk_gof_version_gof_model FOREIGN KEY(dataset_id, model) REFERENCES gof_model (dataset_id, name),
	CONSTRAINT uq_gof_version_dataset_id_model_version UNIQUE (dataset_id, model, version)
);
INSERT INTO "gof_version" VALUES(1,1,'linear','1',2,1704067200000000,26487491598743285);
INSERT INTO "gof_version" VALUES(2,1,'power','1',4,1709251200000000,26487491598743285);
INSERT INTO "gof_version" VALUES(3,2,'ridge','1',2,1704067200000000,61012491708989048);
CREATE UNIQUE INDEX ix_gof_label_text ON gof_label (dataset_id, kind, label);
CREATE INDEX ix_gof_sample_block_slots ON gof_sample_block (dataset_id, last_slot, first_slot);
CREATE INDEX ix_gof_version_order ON gof_version (dataset_id, model, id);
CREATE INDEX ix_gof_event_kind ON gof_event (dataset_id, kind);
CREATE INDEX ix_gof_event_version ON gof_event (version_id, kind, number);
CREATE INDEX ix_gof_prediction_block_slots ON gof_prediction_block (version_id, last_slot, first_slot);
CREATE INDEX ix_gof_lead_version ON gof_lead (version_id);
CREATE VIEW versions AS SELECT d.name AS dataset, v.model, v.version, r.number AS revision, (datetime((v.recorded_at - (v.recorded_at % 1000000 + 1000000) % 1000000) / 1000000, 'unixepoch') || CASE WHEN (v.recorded_at % 1000000 + 1000000) % 1000000 = 0 THEN '' ELSE printf('.%06d', (v.recorded_at % 1000000 + 1000000) % 1000000) END) AS recorded_at,
            r.n_samples, r.n_censored,
            CAST(s.n AS DOUBLE PRECISION) / NULLIF(r.n_scorable, 0) AS coverage,
            s.n, s.mean_error, s.mare_pct, s.mse, s.rmse, s.r2, s.nse, s.n_negative, s.n_positive, s.sign_p, s.sign_z, s.n_zero, s.n_zero_observed, s.mae, s.max_error, s.pbias_pct, s.r, s.kge_2009, s.kge_2012, s.rsr,
                row_number() OVER (PARTITION BY d.name, v.model ORDER BY v.id) AS version_order,
                (SELECT equation FROM gof_run WHERE version_id = v.id AND event = (SELECT max(event) FROM gof_run WHERE version_id = v.id)) AS equation,
                (SELECT group_concat(alias, ',') FROM (
                    SELECT alias FROM gof_event e
                    WHERE e.version_id = v.id AND e.kind = 'promote' AND NOT EXISTS (
                        SELECT 1 FROM gof_event later
                        WHERE later.dataset_id = e.dataset_id AND later.kind = 'promote'
                            AND later.alias = e.alias AND later.number > e.number)
                    ORDER BY e.number) held) AS aliases,
                coalesce((SELECT kind = 'archive' FROM gof_event
                    WHERE version_id = v.id AND kind IN ('archive', 'restore')
                    ORDER BY number DESC LIMIT 1), FALSE) AS archived
            FROM gof_dataset d JOIN gof_version v ON v.dataset_id = d.id JOIN gof_revision r ON r.dataset_id = d.id
        AND r.number = (SELECT max(number) FROM gof_revision WHERE dataset_id = d.id) JOIN gof_snapshot s ON s.version_id = v.id
                AND s.event = (SELECT max(event) FROM gof_snapshot WHERE version_id = v.id);
CREATE VIEW history AS SELECT d.name AS dataset, v.model, v.version, r.number AS revision, (datetime((e.recorded_at - (e.recorded_at % 1000000 + 1000000) % 1000000) / 1000000, 'unixepoch') || CASE WHEN (e.recorded_at % 1000000 + 1000000) % 1000000 = 0 THEN '' ELSE printf('.%06d', (e.recorded_at % 1000000 + 1000000) % 1000000) END) AS recorded_at,
            r.n_samples, r.n_censored,
            CAST(s.n AS DOUBLE PRECISION) / NULLIF(r.n_scorable, 0) AS coverage,
            s.n, s.mean_error, s.mare_pct, s.mse, s.rmse, s.r2, s.nse, s.n_negative, s.n_positive, s.sign_p, s.sign_z, s.n_zero, s.n_zero_observed, s.mae, s.max_error, s.pbias_pct, s.r, s.kge_2009, s.kge_2012, s.rsr
            FROM gof_dataset d JOIN gof_version v ON v.dataset_id = d.id JOIN gof_snapshot s ON s.version_id = v.id
            LEFT JOIN gof_event e ON e.dataset_id = d.id AND e.number = s.event
            LEFT JOIN gof_revision r ON r.dataset_id = d.id AND r.number = e.revision;
CREATE VIEW runs AS SELECT d.name AS dataset, v.model, v.version, (datetime((e.recorded_at - (e.recorded_at % 1000000 + 1000000) % 1000000) / 1000000, 'unixepoch') || CASE WHEN (e.recorded_at % 1000000 + 1000000) % 1000000 = 0 THEN '' ELSE printf('.%06d', (e.recorded_at % 1000000 + 1000000) % 1000000) END) AS recorded_at, u.n_predictions, u.note,
                u.file_name, u.file_hash, u.git_commit, u.git_dirty, u.recorded_by
            FROM gof_dataset d JOIN gof_version v ON v.dataset_id = d.id JOIN gof_run u ON u.version_id = v.id
            LEFT JOIN gof_event e ON e.dataset_id = d.id AND e.number = u.event;
CREATE VIEW version_params AS SELECT d.name AS dataset, v.model, v.version, p.name, p.value, p.number
            FROM gof_dataset d JOIN gof_version v ON v.dataset_id = d.id JOIN gof_param p ON p.version_id = v.id AND p.event = (SELECT max(event) FROM gof_run WHERE version_id = v.id);
CREATE VIEW samples AS SELECT d.name AS dataset, CASE WHEN r.keyed_by IN ('time', 'site and time') THEN CAST(s.number AS TEXT)
            WHEN s.slot >= 0 THEN CAST(s.slot AS TEXT) ELSE (SELECT label FROM gof_label WHERE dataset_id = d.id AND kind = 0 AND code = s.slot) END AS sample_id,
        (SELECT label FROM gof_label WHERE dataset_id = d.id AND kind = 1 AND code = s.site) AS site, (datetime((s.time - (s.time % 1000000 + 1000000) % 1000000) / 1000000, 'unixepoch') || CASE WHEN (s.time % 1000000 + 1000000) % 1000000 = 0 THEN '' ELSE printf('.%06d', (s.time % 1000000 + 1000000) % 1000000) END) AS time, s.observed,
                CASE s.censored WHEN -1 THEN '<' WHEN 1 THEN '>' END AS censored
            FROM gof_dataset d JOIN gof_revision r ON r.dataset_id = d.id
        AND r.number = (SELECT max(number) FROM gof_revision WHERE dataset_id = d.id) JOIN gof_sample s ON s.dataset_id = d.id WHERE s.observed IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM gof_sample later
        WHERE later.dataset_id = s.dataset_id AND later.number = s.number AND later.event > s.event)
        AND s.event >= r.first_event;
CREATE VIEW pairs AS SELECT p.*, predicted - observed AS error FROM (
                SELECT d.name AS dataset, v.model, v.version, CASE WHEN r.keyed_by IN ('time', 'site and time') THEN CAST(s.number AS TEXT)
            WHEN s.slot >= 0 THEN CAST(s.slot AS TEXT) ELSE (SELECT label FROM gof_label WHERE dataset_id = d.id AND kind = 0 AND code = s.slot) END AS sample_id,
        (SELECT label FROM gof_label WHERE dataset_id = d.id AND kind = 1 AND code = s.site) AS site, (datetime((s.time - (s.time % 1000000 + 1000000) % 1000000) / 1000000, 'unixepoch') || CASE WHEN (s.time % 1000000 + 1000000) % 1000000 = 0 THEN '' ELSE printf('.%06d', (s.time % 1000000 + 1000000) % 1000000) END) AS time, CASE WHEN s.censored = 0 OR r.censored = 'limit' THEN s.observed
        WHEN s.censored = -1 AND r.censored = 'half' THEN s.observed / 2 END AS observed, CASE WHEN coalesce(r.matching, 'exact') = 'exact' THEN (
            SELECT value FROM gof_prediction
            WHERE version_id = v.id AND series = s.series AND slot = s.slot AND event >= r.first_event
            ORDER BY event DESC LIMIT 1)
        ELSE (SELECT predicted FROM gof_match WHERE version_id = v.id AND sample = s.number) END AS predicted
                FROM gof_dataset d JOIN gof_version v ON v.dataset_id = d.id JOIN gof_revision r ON r.dataset_id = d.id
        AND r.number = (SELECT max(number) FROM gof_revision WHERE dataset_id = d.id) JOIN gof_sample s ON s.dataset_id = d.id WHERE s.observed IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM gof_sample later
        WHERE later.dataset_id = s.dataset_id AND later.number = s.number AND later.event > s.event)
        AND s.event >= r.first_event
            ) p WHERE observed IS NOT NULL AND predicted IS NOT NULL;
CREATE VIEW leaderboard AS SELECT d.name AS dataset, v.model, v.version, r.number AS revision, (datetime((v.recorded_at - (v.recorded_at % 1000000 + 1000000) % 1000000) / 1000000, 'unixepoch') || CASE WHEN (v.recorded_at % 1000000 + 1000000) % 1000000 = 0 THEN '' ELSE printf('.%06d', (v.recorded_at % 1000000 + 1000000) % 1000000) END) AS recorded_at,
            r.n_samples, r.n_censored, CAST(s.n_own AS DOUBLE PRECISION) / NULLIF(r.n_scorable, 0) AS coverage,
            s.n, s.mean_error, s.mare_pct, s.mse, s.rmse, s.r2, s.nse, s.n_negative, s.n_positive, s.sign_p, s.sign_z, s.n_zero, s.n_zero_observed, s.mae, s.max_error, s.pbias_pct, s.r, s.kge_2009, s.kge_2012, s.rsr,
            rank() OVER (PARTITION BY d.name ORDER BY s.sort_key) AS rank, CAST(NULL AS TEXT) AS note
        FROM gof_dataset d JOIN gof_version v ON v.dataset_id = d.id
        JOIN gof_revision r ON r.dataset_id = d.id
            AND r.number = (SELECT max(number) FROM gof_revision WHERE dataset_id = d.id)
        JOIN gof_standing s ON s.version_id = v.id WHERE s.sort_key IS NOT NULL;
CREATE INDEX ix_gof_version_params ON gof_version (dataset_id, model, params_digest, id);
CREATE INDEX ix_gof_standing_order ON gof_standing (dataset_id, sort_key, version_id);
COMMIT;
