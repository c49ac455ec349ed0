-- HitKeep was at http://127.0.0.1:36355
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('b12681fc-2df1-4933-89ef-25d759f96513','1',1799066859000,1799066859000,'factbot');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE errands (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	"key" TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	user TEXT NOT NULL, 
	turn_id INTEGER, 
	argument TEXT NOT NULL, 
	channel TEXT, 
	thread_ts TEXT, 
	message_ts TEXT, 
	response_url TEXT, 
	details JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	done_at DOUBLE
);
INSERT INTO "errands" VALUES(1,'csv:1::U000000001','csv','U000000001',1,'','C000000003','1799066859.703525','1799066860.021228',NULL,'{}',1799066860.08645,1.79906686018741273878e+09);
INSERT INTO "errands" VALUES(2,'save_schedule:V000000019','save_schedule','U000000001',1,'','C000000003','1799066859.703525','1799066860.021228',NULL,'{}',1.79906686033556127549e+09,1.79906686037522149084e+09);
INSERT INTO "errands" VALUES(3,'rate:3:down:U000000002','rate','U000000002',3,'down','C000000003','1799066861.823960','1799066861.988497',NULL,'{}',1.79915326204167819027e+09,1.79915326215210819244e+09);
INSERT INTO "errands" VALUES(4,'reason:V000000039','reason','U000000002',3,'down','C000000003','1799066861.823960','1799066861.988497',NULL,'{}',1.79915326209924936293e+09,1.79915326224209690098e+09);
INSERT INTO "errands" VALUES(5,'delete:4::U000000002','delete','U000000002',4,'','C000000003','1799066862.257578','1799066862.325468',NULL,'{}',1.79915326237654280665e+09,1.79915326250738883016e+09);
INSERT INTO "errands" VALUES(6,'connect:command:trigger.000000052','connect','U000000001',NULL,'','C000000003',NULL,NULL,NULL,'{}',1.79915326239850711822e+09,1.79915326251163220404e+09);
INSERT INTO "errands" VALUES(7,'withdraw:4','withdraw','U000000002',4,'',NULL,NULL,NULL,NULL,'{}',1.79915326248083949091e+09,1.79915326265448474881e+09);
INSERT INTO "errands" VALUES(8,'linked:slack:T0TEAM0001:U000000001:1799153262.5941143','linked','U000000001',NULL,'hitkeep',NULL,NULL,NULL,NULL,'{}',1.79915326259456849096e+09,1.79915326276915407176e+09);
INSERT INTO "errands" VALUES(9,'settings:command:trigger.000000059','settings','U000000001',NULL,'','C000000003',NULL,NULL,NULL,'{}',1.79915326278670406343e+09,1.79915326283622455591e+09);
INSERT INTO "errands" VALUES(10,'save_settings:V000000063','save_settings','U000000001',NULL,'','C000000003',NULL,NULL,NULL,'{}',1.79915326286217522626e+09,1.79915326292612528799e+09);
INSERT INTO "errands" VALUES(11,'waiting:7::U000000002','waiting','U000000002',7,'',NULL,NULL,NULL,NULL,'{}',1.79915326327933168407e+09,NULL);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE feedback (
	turn_id INTEGER NOT NULL, 
	user TEXT NOT NULL, 
	good BOOLEAN NOT NULL, 
	reason TEXT, 
	at DOUBLE NOT NULL, 
	CONSTRAINT pk_feedback PRIMARY KEY (turn_id, user)
);
INSERT INTO "feedback" VALUES(3,'U000000002',0,'Refunds are counted',1.79915326224033093448e+09);
CREATE TABLE marks (
	kind TEXT NOT NULL, 
	place TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	CONSTRAINT pk_marks PRIMARY KEY (kind, place, at)
);
INSERT INTO "marks" VALUES('spent','T0TEAM0001:C000000003:1799066862.325468',1.79915326262324571605e+09);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
CREATE TABLE preferences (
	owner TEXT NOT NULL, 
	source TEXT, 
	targets JSON NOT NULL, 
	CONSTRAINT pk_preferences PRIMARY KEY (owner)
);
INSERT INTO "preferences" VALUES('C000000003',NULL,'{"hitkeep": ["51a34d5a-4c1c-525e-aaa9-9de1d57e91e4", "shop.example.org"]}');
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('AE01B7950C8CB7C3396DAB7858AE58D4','live',NULL,NULL,NULL,NULL,1,1,0.25,1799066859000,1799066859404,'factbot',1,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('D1BD791914E10EAF911DE68CEAD28D17','background',NULL,48,NULL,NULL,1,1,0.5,1799066859000,1799066859442,'factbot',1,NULL,NULL,NULL);
CREATE TABLE rate_logs (
	"key" TEXT NOT NULL, 
	calls JSON NOT NULL, 
	blocked_until DOUBLE NOT NULL, 
	CONSTRAINT pk_rate_logs PRIMARY KEY ("key")
);
INSERT INTO "rate_logs" VALUES('users.info','[1799066859.7938247, 1799066861.8561776]',0.0);
INSERT INTO "rate_logs" VALUES('conversations.info','[1799066859.800267, 1799066860.1651866]',0.0);
INSERT INTO "rate_logs" VALUES('chat.postMessage','[1799066859.9655156, 1799066861.7961547, 1799066861.9144228, 1799066862.3011215, 1799066862.7224631, 1799066863.0293756, 1799066863.2310336, 1799066864.8200326]',0.0);
INSERT INTO "rate_logs" VALUES('chat.update','[1799066860.0496373, 1799066862.0105002, 1799066862.3447099, 1799066863.0783818]',0.0);
INSERT INTO "rate_logs" VALUES('chat.postMessage:C000000003','[1799066863.9144228, 1799066864.9144228, 1799066865.9144228]',0.0);
INSERT INTO "rate_logs" VALUES('files.getUploadURLExternal','[1799066860.1700327]',0.0);
INSERT INTO "rate_logs" VALUES('files.completeUploadExternal','[1799066860.1849442]',0.0);
INSERT INTO "rate_logs" VALUES('views.open','[1799066860.3124795, 1799066862.085825, 1799066862.853306]',0.0);
INSERT INTO "rate_logs" VALUES('views.update','[1799066860.3198993, 1799066860.3279536]',0.0);
INSERT INTO "rate_logs" VALUES('chat.postEphemeral','[1799066860.36787]',0.0);
INSERT INTO "rate_logs" VALUES('chat.postMessage:background','[1799066861.7896101]',0.0);
INSERT INTO "rate_logs" VALUES('chat.postMessage:U000000001:background','[1799066861.7896101]',0.0);
INSERT INTO "rate_logs" VALUES('chat.postMessage:U000000001','[1799066861.7961547, 1799066862.7961547]',0.0);
INSERT INTO "rate_logs" VALUES('chat.delete','[1799066862.6029525]',0.0);
INSERT INTO "rate_logs" VALUES('views.publish','[1799066862.76257]',0.0);
INSERT INTO "rate_logs" VALUES('assistant.threads.setStatus','[1799066863.485125]',0.0);
CREATE TABLE replicas (
	id TEXT NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	CONSTRAINT pk_replicas PRIMARY KEY (id)
);
INSERT INTO "replicas" VALUES('1f644ee67a199523',1.79906685968358016013e+09);
CREATE TABLE reservations (
	turn_id INTEGER NOT NULL, 
	CONSTRAINT pk_reservations PRIMARY KEY (turn_id)
);
INSERT INTO "reservations" VALUES(6);
INSERT INTO "reservations" VALUES(7);
CREATE TABLE schedules (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	team TEXT NOT NULL, 
	user TEXT NOT NULL, 
	turn_id INTEGER NOT NULL, 
	question TEXT NOT NULL, 
	context JSON NOT NULL, 
	source TEXT NOT NULL, 
	target_id TEXT, 
	target_label TEXT, 
	target_channel TEXT, 
	options JSON NOT NULL, 
	columns JSON NOT NULL, 
	timetable JSON NOT NULL, 
	rule JSON NOT NULL, 
	channel TEXT, 
	next_run_at DOUBLE, 
	paused_because TEXT, 
	failures INTEGER NOT NULL, 
	watch TEXT NOT NULL, 
	last_answered_id INTEGER, 
	last_judged_id INTEGER
);
INSERT INTO "schedules" VALUES(1,'T0TEAM0001','U000000001',1,'Amount by branch','[]','factql',NULL,NULL,NULL,'{}','["amount"]','{"every": "daily", "hour": 0, "minute": 47, "zone": "UTC", "weekday": 0, "day": 1}','{"when": "always", "column": "", "threshold": ""}',NULL,1799196420.0,NULL,0,'',2,2);
CREATE TABLE sign_in_attempts (
	id TEXT NOT NULL, 
	asker TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_sign_in_attempts PRIMARY KEY (id)
);
CREATE TABLE sign_in_links (
	digest TEXT NOT NULL, 
	asker TEXT NOT NULL, 
	name TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_sign_in_links PRIMARY KEY (digest)
);
CREATE TABLE sign_ins (
	asker TEXT NOT NULL, 
	account TEXT NOT NULL, 
	cookies TEXT NOT NULL, 
	version TEXT NOT NULL, 
	extend_at DOUBLE, 
	extending_until DOUBLE NOT NULL, 
	CONSTRAINT pk_sign_ins PRIMARY KEY (asker)
);
INSERT INTO "sign_ins" VALUES('slack:T0TEAM0001:U000000001','ana@example.org','ax8hasQblZG2dpIxrkcau40J472d-1GNjHBaT5z0HAsoonKdbgNmrqRFFmnDMDGyoJPtnBPP6WJIJnF8BEKRKVAgpeuG7K3mc4lqCvI83OyOk3PhmYgmV1FvJAkg_E5TvDMrPG9vHFMeqyaLXNmOwysLY5l6X7IQ15Ut1ngOaryDVJ6j38xTk3kEogXN35mar0nplQcLV23y6Dc4FjgglDt_7R5WVV9VjU_wThdsCmQRz-cL1tY=','83fb2fa72c7aab5d',1.80036286228202962872e+09,0.0);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE turns (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	"key" TEXT NOT NULL, 
	team TEXT NOT NULL, 
	user TEXT NOT NULL, 
	via TEXT NOT NULL, 
	asked_at DOUBLE NOT NULL, 
	channel TEXT NOT NULL, 
	thread_ts TEXT, 
	thread TEXT NOT NULL, 
	lane TEXT NOT NULL, 
	route TEXT NOT NULL, 
	response_url TEXT, 
	replaces_reply BOOLEAN NOT NULL, 
	typed TEXT, 
	edited TEXT, 
	question TEXT, 
	context JSON NOT NULL, 
	notes TEXT, 
	source TEXT, 
	target_id TEXT, 
	target_label TEXT, 
	target_channel TEXT, 
	options JSON NOT NULL, 
	origin_id INTEGER, 
	first_id INTEGER, 
	previous_id INTEGER, 
	schedule_id INTEGER, 
	due_at DOUBLE, 
	started_at DOUBLE, 
	session_id TEXT, 
	ended_at DOUBLE, 
	outcome TEXT, 
	sql TEXT, 
	explanation TEXT, 
	answer TEXT, 
	headline TEXT, 
	writer TEXT, 
	posting_at DOUBLE, 
	message_channel TEXT, 
	message_thread_ts TEXT, 
	message_ts TEXT, 
	shown_in TEXT, 
	in_public BOOLEAN NOT NULL, 
	delivered_at DOUBLE, 
	replaced BOOLEAN NOT NULL, 
	erased_at DOUBLE, 
	deleted_at DOUBLE, 
	deleted_by TEXT, 
	CONSTRAINT uq_turns_key UNIQUE ("key")
);
INSERT INTO "turns" VALUES(1,'T0TEAM0001:C000000003:1799066859.703525','T0TEAM0001','U000000001','message',1799066859.71827,'C000000003','1799066859.703525','T0TEAM0001:C000000003:1799066859.703525','T0TEAM0001:C000000003:1799066859.703525','place',NULL,0,'Amount by branch',NULL,'Amount by branch','[]',NULL,'factql',NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,1.79906685995175170903e+09,NULL,1.79906685998591685292e+09,'answered','SELECT branch, amount, note FROM sales','Here it is.','{"tables":[{"columns":["branch","amount","note"],"rows":[["東京支店",["12345678901234567.89"],null],["Lisbon",["0.10"],false]],"total_rows":2,"truncated":false,"title":"","plot":null,"partial_advice":"FactQL sends at most 10 rows. To get the rest, narrow the question or run the SQL yourself."}],"citations":[],"links":[],"notes":[],"message":"","suggestions":[],"fault":null}',NULL,NULL,1.7990668599929704666e+09,'C000000003','1799066859.703525','1799066860.021228','T0TEAM0001:C000000003:1799066859.703525',1,1.79906686006960129737e+09,0,NULL,NULL,NULL);
INSERT INTO "turns" VALUES(2,'schedule:1:1799110020.0','T0TEAM0001','U000000001','schedule',1.79915326165720534327e+09,'C000000003',NULL,'schedule:1:1799110020.0','schedule:1','dm',NULL,0,NULL,NULL,'Amount by branch','[]',NULL,'factql',NULL,NULL,NULL,'{}',NULL,NULL,1,1,1799110020.0,1.79915326176183247566e+09,NULL,1.79915326176983428004e+09,'answered','SELECT branch, amount, note FROM sales','Here it is.','{"tables":[{"columns":["branch","amount","note"],"rows":[["東京支店",["12345678901234567.89"],null],["Lisbon",["0.10"],false]],"total_rows":2,"truncated":false,"title":"","plot":null,"partial_advice":"FactQL sends at most 10 rows. To get the rest, narrow the question or run the SQL yourself."}],"citations":[],"links":[],"notes":[],"message":"","suggestions":[],"fault":null}','',NULL,1.79906686179877614972e+09,'D000000026',NULL,'1799066861.805785','T0TEAM0001:D000000026:1799066861.805785',0,1.79915326181403088575e+09,0,NULL,NULL,NULL);
INSERT INTO "turns" VALUES(3,'T0TEAM0001:C000000003:1799066861.823960','T0TEAM0001','U000000002','message',1.79915326182684564594e+09,'C000000003','1799066861.823960','T0TEAM0001:C000000003:1799066861.823960','T0TEAM0001:C000000003:1799066861.823960','place',NULL,0,'Top 5 customers by spend',NULL,'Top 5 customers by spend','[]',NULL,'factql',NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,1.79915326189565110207e+09,'ba748a57-18e2-4253-a65a-07536234ef2f',1.79915326199368453023e+09,'answered','SELECT c.name AS customer,
       COALESCE(SUM(o.total_cents), 0) / 100.0 AS revenue
FROM orders o
JOIN customers c ON c.id = o.customer_id
GROUP BY customer
ORDER BY revenue DESC, customer
LIMIT 5','Revenue to date is highest for **Example Anvils**, at **213,322.15**. Next is Imaginary Crumpets at 179,508.08, and the last of these 5 is Pretend Balloons at 98,911.78.

_From a stand-in for FactQL, with made-up data._','{"tables":[{"columns":["customer","revenue"],"rows":[["Example Anvils",["213322.15"]],["Imaginary Crumpets",["179508.08"]],["Fictional Hammocks",["131786.30"]],["Sample Flutes",["113980.55"]],["Pretend Balloons",["98911.78"]]],"total_rows":5,"truncated":false,"title":"","plot":null,"partial_advice":"FactQL sends at most 10 rows. To get the rest, narrow the question or run the SQL yourself."}],"citations":[],"links":[],"notes":[],"message":"","suggestions":[],"fault":null}',NULL,NULL,1.79906686192976331714e+09,'C000000003','1799066861.823960','1799066861.988497','T0TEAM0001:C000000003:1799066861.823960',1,1.79915326203277373311e+09,0,NULL,NULL,NULL);
INSERT INTO "turns" VALUES(4,'T0TEAM0001:C000000003:1799066862.257578','T0TEAM0001','U000000002','message',1.79915326225994133945e+09,'C000000003','1799066862.257578','T0TEAM0001:C000000003:1799066862.257578','T0TEAM0001:C000000003:1799066862.257578','place',NULL,0,NULL,NULL,NULL,'[]',NULL,'factql',NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,1.79915326229591512677e+09,NULL,1799153262.30908,'answered',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1.79915326236370038985e+09,0,1.79915326246069717406e+09,1.79915326246069717406e+09,'U000000002');
INSERT INTO "turns" VALUES(5,'T0TEAM0001:C000000003:1799066862.948089','T0TEAM0001','U000000001','message',1.79915326295063138012e+09,'C000000003','1799066862.948089','T0TEAM0001:C000000003:1799066862.948089','T0TEAM0001:C000000003:1799066862.948089','place',NULL,0,'visits by day for the last 7 days',NULL,'visits by day for the last 7 days','[]',NULL,'hitkeep','51a34d5a-4c1c-525e-aaa9-9de1d57e91e4','shop.example.org',NULL,'{}',NULL,NULL,NULL,NULL,NULL,1.79915326301699757573e+09,NULL,1.79915326306416797639e+09,'answered',NULL,'Visits from 2026-12-29 to 2027-01-04 came to **18,561**. The busiest day was 2026-12-29, with **3,004**.

_From a stand-in for HitKeep, with made-up data._','{"tables":[{"columns":["day","Visits"],"rows":[["2026-12-29",["3004"]],["2026-12-30",["2876"]],["2026-12-31",["2796"]],["2027-01-01",["2822"]],["2027-01-02",["2097"]],["2027-01-03",["2075"]],["2027-01-04",["2891"]]],"total_rows":7,"truncated":false,"title":"Visits by day","plot":["line",0,[1]],"partial_advice":""}],"citations":["Get HitKeep Annotations","Get HitKeep Site Overview"],"links":[["Open the dashboard","http://127.0.0.1:36355/dashboard"],["Export all site data (XLSX)","http://127.0.0.1:36355/api/sites/51a34d5a-4c1c-525e-aaa9-9de1d57e91e4/takeout?format=xlsx"]],"notes":[],"message":"","suggestions":[],"fault":null}',NULL,NULL,1.79906686303981804843e+09,'C000000003','1799066862.948089','1799066863.061793','T0TEAM0001:C000000003:1799066862.948089',1,1.79915326309156155585e+09,0,NULL,NULL,NULL);
INSERT INTO "turns" VALUES(6,'T0TEAM0001:C000000003:1799066863.153719','T0TEAM0001','U000000002','message',1.79915326317262673373e+09,'C000000003','1799066863.153719','T0TEAM0001:C000000003:1799066863.153719','T0TEAM0001:C000000003:1799066863.153719','place',NULL,0,'Revenue by month',NULL,'Revenue by month','[]',NULL,'factql',NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,1.79915326321616482734e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1f644ee67a199523',1.79906686324284315111e+09,'C000000003','1799066863.153719','1799066863.255875','T0TEAM0001:C000000003:1799066863.153719',0,NULL,0,NULL,NULL,NULL);
INSERT INTO "turns" VALUES(7,'T0TEAM0001:C000000003:1799066863.256354','T0TEAM0001','U000000002','message',1.79915326327418112753e+09,'C000000003','1799066863.153719','T0TEAM0001:C000000003:1799066863.153719','T0TEAM0001:C000000003:1799066863.153719','place',NULL,0,'Units by product',NULL,NULL,'[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1f644ee67a199523',1.7990668648279821872e+09,NULL,NULL,NULL,NULL,0,NULL,0,NULL,NULL,NULL);
CREATE TABLE uploads (
	file_id TEXT NOT NULL, 
	turn_id INTEGER NOT NULL, 
	position INTEGER, 
	CONSTRAINT pk_uploads PRIMARY KEY (file_id)
);
INSERT INTO "uploads" VALUES('F000000014',1,NULL);
CREATE TABLE usage (
	day INTEGER NOT NULL, 
	user TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	questions INTEGER NOT NULL, 
	seconds DOUBLE NOT NULL, 
	added_seconds DOUBLE NOT NULL, 
	CONSTRAINT pk_usage PRIMARY KEY (day, user, outcome)
);
INSERT INTO "usage" VALUES(20822,'U000000001','answered',1,3.51331233978271484375e-01,3.17166090011596679687e-01);
INSERT INTO "usage" VALUES(20823,'U000000002','answered',2,3.09687137603759765625e-01,1.98488950729370117187e-01);
INSERT INTO "usage" VALUES(20823,'U000000001','answered',1,0.14093017578125,9.37597751617431640625e-02);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('000000000006-answer','{"namedArgs":{},"positionalArgs":[6]}',1799066863000);
INSERT INTO "workflow_input" VALUES('000000000007-answer','{"namedArgs":{},"positionalArgs":[7]}',1799066863000);
INSERT INTO "workflow_input" VALUES('000000000011-errand','{"namedArgs":{},"positionalArgs":[11]}',1799066863000);
INSERT INTO "workflow_input" VALUES('sched-tick-2027-01-04T12:47:44+00:00','{"args":["2027-01-04T12:47:44.000Z",null],"kwargs":{}}',1799066864000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('sched-tick-2027-01-04T12:47:44+00:00','null',NULL,1799066864000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
INSERT INTO "workflow_schedules" VALUES('5158145a-47e2-4edd-a372-feecec32962d','tick','tick',NULL,'* * * * * *','ACTIVE','null','2027-01-04T12:47:44+00:00',0,NULL,NULL,'factbot',NULL,NULL,NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('000000000006-answer','PENDING','answer',NULL,NULL,NULL,NULL,NULL,NULL,'1f644ee67a199523',1799066863000,1799066863000,'1',NULL,NULL,NULL,1,'live',NULL,NULL,NULL,1799066863000,NULL,0,'T0TEAM0001:C000000003:1799066863.153719',NULL,'2723be4d-bf0c-4ccc-82f1-20be73d6f32f',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'factbot','8ab0b6bc-1dfa-420f-a2d2-97a4c6561302',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('000000000007-answer','ENQUEUED','answer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1799066863000,1799066863000,'1',NULL,NULL,NULL,0,'live',NULL,NULL,NULL,NULL,NULL,0,'T0TEAM0001:C000000003:1799066863.153719',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'factbot','6817c5e4-4a81-40be-8a53-2f997388cdbb',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('000000000011-errand','PENDING','errand',NULL,NULL,NULL,NULL,NULL,NULL,'1f644ee67a199523',1799066863000,1799066863000,'1',NULL,NULL,NULL,1,'live',NULL,NULL,NULL,1799066863000,NULL,0,'errand:11',NULL,'8def5b75-710f-477c-a59d-a36b8bec5a82',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'factbot','1dc55827-c223-4992-b0c5-d5713e6250c8',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('sched-tick-2027-01-04T12:47:44+00:00','SUCCESS','tick',NULL,NULL,NULL,NULL,NULL,NULL,'1f644ee67a199523',1799066864000,1799066864000,'1',NULL,NULL,NULL,1,'_dbos_internal_queue',NULL,NULL,NULL,1799066864000,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1799066864000,'null','tick',NULL,0,'factbot',NULL,NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_errands_created_at ON errands (created_at);
CREATE INDEX ix_errands_key ON errands ("key");
CREATE INDEX ix_feedback_at ON feedback (at);
CREATE INDEX ix_schedules_next_run_at ON schedules (next_run_at);
CREATE INDEX ix_schedules_turn_id ON schedules (turn_id);
CREATE INDEX ix_schedules_user ON schedules (user);
CREATE INDEX ix_sign_in_attempts_asker ON sign_in_attempts (asker);
CREATE INDEX ix_sign_in_links_asker ON sign_in_links (asker);
CREATE INDEX ix_turns_asked_at ON turns (asked_at);
CREATE INDEX ix_turns_declined ON turns (asked_at) WHERE outcome = 'declined';
CREATE INDEX ix_turns_open ON turns (lane, id) WHERE delivered_at IS NULL;
CREATE INDEX ix_turns_origin ON turns (origin_id) WHERE origin_id IS NOT NULL;
CREATE INDEX ix_turns_own ON turns (user, id) WHERE schedule_id IS NULL AND question IS NOT NULL;
CREATE INDEX ix_turns_previous ON turns (previous_id) WHERE previous_id IS NOT NULL;
CREATE INDEX ix_turns_schedule ON turns (schedule_id, id) WHERE schedule_id IS NOT NULL;
CREATE INDEX ix_turns_shown_in ON turns (shown_in) WHERE shown_in IS NOT NULL;
CREATE INDEX ix_turns_thread ON turns (thread);
CREATE INDEX ix_turns_user_asked_at ON turns (user, asked_at);
CREATE INDEX ix_turns_with_rows ON turns (asked_at) WHERE answer IS NOT NULL;
CREATE INDEX ix_turns_with_text ON turns (asked_at) WHERE erased_at IS NULL;
CREATE INDEX ix_uploads_turn_id ON uploads (turn_id);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turns',7);
INSERT INTO "sqlite_sequence" VALUES('errands',11);
INSERT INTO "sqlite_sequence" VALUES('schedules',1);
COMMIT;
