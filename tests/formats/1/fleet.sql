PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE drone (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT
) STRICT;
INSERT INTO drone VALUES(1,'Vehicle 1');
INSERT INTO drone VALUES(25,'Lark');
CREATE TABLE sensor (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT
) STRICT;
INSERT INTO sensor VALUES(1,'Sensor of vehicle 1');
INSERT INTO sensor VALUES(7,'Anemometer');
CREATE TABLE camera (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT,
    stream_url TEXT
) STRICT;
CREATE TABLE mission (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    uid          TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))), -- the same on any server
    name         TEXT,
    state        TEXT NOT NULL
                 CHECK (state IN ('queued', 'running', 'done', 'aborted', 'failed', 'external')),
    paused       INTEGER NOT NULL DEFAULT FALSE,
    holds_fleet  INTEGER NOT NULL DEFAULT FALSE, -- it was paused while it had the fleet
    stood_in     INTEGER NOT NULL DEFAULT FALSE, -- another script, for its policy
    by_hand      INTEGER NOT NULL DEFAULT FALSE, -- external, but one of our vehicles flew it
    requested_at INTEGER NOT NULL,
    started_at   INTEGER,
    measured_at  INTEGER,
    finished_at  INTEGER,
    -- The terms of a request, as docs/missions.md has them.
    policy       TEXT,
    priority     INTEGER,
    deadline     INTEGER,
    dwell_s      REAL,
    height       REAL,
    every_s      REAL,
    linger_s     REAL,
    vehicles     TEXT,    -- a JSON list of ids
    queued_at    INTEGER, -- earlier than requested_at if it took another's place
    request_key  TEXT UNIQUE,
    request_hash TEXT     -- to tell a retry from another request with that key
) STRICT;
INSERT INTO mission VALUES(1,'69e2ae27b022ed1debf31c539be4fb48',NULL,'done',0,0,0,0,1798589316601,1798589316659,1798589350559,1798589402084,'nearest',0,NULL,1.0,NULL,NULL,0.0,NULL,1798589316601,NULL,'13e7a721bddc79ead09d6308feb10fcd');
INSERT INTO mission VALUES(200,'1139060c0e4263df42be5bd403b43103','Example','external',0,0,0,0,1798589314884,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE task (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    mission_id INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    drone_id   INTEGER REFERENCES drone -- unknown if a sensor registered it by speaking first
) STRICT;
INSERT INTO task VALUES(1,200,25);
INSERT INTO task VALUES(2,1,1);
CREATE TABLE task_sensor (
    task_id   INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    sensor_id INTEGER NOT NULL REFERENCES sensor,
    PRIMARY KEY (task_id, sensor_id)
) STRICT, WITHOUT ROWID;
INSERT INTO task_sensor VALUES(2,1);
INSERT INTO task_sensor VALUES(1,7);
CREATE TABLE task_camera (
    task_id   INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    camera_id INTEGER NOT NULL REFERENCES camera,
    PRIMARY KEY (task_id, camera_id)
) STRICT, WITHOUT ROWID;
CREATE TABLE site (
    id        INTEGER PRIMARY KEY CHECK (id = 1),
    elevation REAL,
    revision  INTEGER NOT NULL DEFAULT 0 -- counts the changes to its fence and keep-out areas
) STRICT;
INSERT INTO site VALUES(1,NULL,2);
CREATE TABLE point (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL,
    latitude  REAL NOT NULL,
    longitude REAL NOT NULL,
    height    REAL
) STRICT;
INSERT INTO point VALUES(1,'A1',37.094999999999998863,-2.3599999999999998756,NULL);
INSERT INTO point VALUES(2,'A2',37.094999999999998863,-2.3593250999999999528,NULL);
INSERT INTO point VALUES(3,'A3',37.094999999999998863,-2.35865020000000003,NULL);
INSERT INTO point VALUES(4,'A4',37.094999999999998863,-2.3579753000000001073,NULL);
INSERT INTO point VALUES(5,'A5',37.094999999999998863,-2.3573004000000001845,NULL);
INSERT INTO point VALUES(6,'A6',37.094999999999998863,-2.3566254999999998176,NULL);
INSERT INTO point VALUES(7,'B1',37.095450499999998328,-2.3599999999999998756,NULL);
INSERT INTO point VALUES(8,'B2',37.095450499999998328,-2.3593250999999999528,NULL);
INSERT INTO point VALUES(9,'B3',37.095450499999998328,-2.35865020000000003,NULL);
INSERT INTO point VALUES(10,'B4',37.095450499999998328,-2.3579753000000001073,NULL);
INSERT INTO point VALUES(11,'B5',37.095450499999998328,-2.3573004000000001845,NULL);
INSERT INTO point VALUES(12,'B6',37.095450499999998328,-2.3566253999999999813,NULL);
INSERT INTO point VALUES(13,'C1',37.095901099999998961,-2.3599999999999998756,NULL);
INSERT INTO point VALUES(14,'C2',37.095901099999998961,-2.3593250999999999528,NULL);
INSERT INTO point VALUES(15,'C3',37.095901099999998961,-2.35865020000000003,NULL);
INSERT INTO point VALUES(16,'C4',37.095901099999998961,-2.3579753000000001073,NULL);
INSERT INTO point VALUES(17,'C5',37.095901099999998961,-2.357300299999999904,NULL);
INSERT INTO point VALUES(18,'C6',37.095901099999998961,-2.3566253999999999813,NULL);
INSERT INTO point VALUES(19,'D1',37.096351599999998426,-2.3599999999999998756,NULL);
INSERT INTO point VALUES(20,'D2',37.096351599999998426,-2.3593250999999999528,NULL);
INSERT INTO point VALUES(21,'D3',37.096351599999998426,-2.35865020000000003,NULL);
INSERT INTO point VALUES(22,'D4',37.096351599999998426,-2.3579753000000001073,NULL);
INSERT INTO point VALUES(23,'D5',37.096351599999998426,-2.357300299999999904,NULL);
INSERT INTO point VALUES(24,'D6',37.096351599999998426,-2.3566253999999999813,NULL);
INSERT INTO point VALUES(25,'E1',37.096802099999997893,-2.3599999999999998756,NULL);
INSERT INTO point VALUES(26,'E2',37.096802099999997893,-2.3593250999999999528,NULL);
INSERT INTO point VALUES(27,'E3',37.096802099999997893,-2.35865020000000003,NULL);
INSERT INTO point VALUES(28,'E4',37.096802099999997893,-2.3579751999999998268,NULL);
INSERT INTO point VALUES(29,'E5',37.096802099999997893,-2.357300299999999904,NULL);
INSERT INTO point VALUES(30,'E6',37.096802099999997893,-2.3566253999999999813,NULL);
CREATE TABLE pad (
    id        INTEGER PRIMARY KEY, -- its vehicle's
    latitude  REAL NOT NULL,
    longitude REAL NOT NULL
) STRICT;
CREATE TABLE area (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    name  TEXT NOT NULL,
    kind  TEXT NOT NULL CHECK (kind IN ('area', 'fence', 'keep-out')),
    top   REAL,
    shape TEXT NOT NULL CHECK (json_valid(shape)) -- corners and holes, or a circle, as in the API
) STRICT;
INSERT INTO area VALUES(1,'1','keep-out',NULL,'{"latitude":37.1,"longitude":-2.3,"radius":10.0}');
CREATE TABLE mission_point (
    mission_id   INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    point_id     INTEGER NOT NULL,
    ordinal      INTEGER NOT NULL,
    name         TEXT NOT NULL,
    latitude     REAL NOT NULL,
    longitude    REAL NOT NULL,
    height       REAL,
    due_at       INTEGER, -- when it is next to be measured: 0 at first, and NULL for never
    failure_code TEXT,    -- why it will not be measured, for programs
    failure      TEXT,    -- and for people
    PRIMARY KEY (mission_id, point_id)
) STRICT, WITHOUT ROWID;
INSERT INTO mission_point VALUES(1,4,0,'A4',37.094999999999998863,-2.3579753000000001073,NULL,NULL,NULL,NULL);
CREATE TABLE mission_script (
    id         INTEGER PRIMARY KEY,
    mission_id INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    time       INTEGER NOT NULL,
    policy     TEXT NOT NULL,
    files      TEXT NOT NULL CHECK (json_valid(files)),      -- texts by path
    conditions TEXT NOT NULL CHECK (json_valid(conditions)), -- as they were then, for a trial
    imported   INTEGER NOT NULL DEFAULT FALSE                -- and so never run here
) STRICT;
INSERT INTO mission_script VALUES(1,1,1798589316722,'nearest','{"assign/nearest.lua":"-- Each free vehicle takes the point that it can reach soonest.\n\n---@type Policy\nreturn function(vehicles, points, world)\n  local routes = {} ---@type Routes\n\n  for _, vehicle in ipairs(vehicles) do\n    if vehicle.free then\n      local nearest, soonest = nil, math.huge\n      for index, point in ipairs(points) do\n        local seconds = world.flight_time(vehicle, vehicle, point)\n        if seconds < soonest then\n          nearest, soonest = index, seconds\n        end\n      end\n      routes[vehicle.id] = nearest and { table.remove(points, nearest).id }\n    end\n  end\n\n  return routes\nend\n"}','{"vehicles":[{"id":1,"latitude":37.0947297,"longitude":-2.3583127,"height":0.0,"cruiseHeight":40.0,"battery":100.0,"endurance":1500.0,"pad":{"latitude":37.0947297,"longitude":-2.3583127}}],"readings":{},"reserve":20.0,"fenced":true}',0);
CREATE TABLE script_version (
    id   INTEGER PRIMARY KEY,
    path TEXT NOT NULL, -- assign/mine
    time INTEGER NOT NULL,
    text TEXT NOT NULL
) STRICT;
INSERT INTO script_version VALUES(1,'assign/mine',1798589314686,replace('return function() return {} end\n','\n',char(10)));
CREATE TABLE measurement (
    mission_id INTEGER NOT NULL,
    point_id   INTEGER NOT NULL,
    drone_id   INTEGER NOT NULL REFERENCES drone,
    time       INTEGER NOT NULL,
    magnitude  TEXT NOT NULL,
    value      REAL NOT NULL,
    unit       TEXT NOT NULL,
    latitude   REAL NOT NULL,
    longitude  REAL NOT NULL,
    height     REAL NOT NULL,
    altitude   REAL, -- these four are unknown from a vehicle of the original schema
    samples    INTEGER,
    spread     REAL,
    tilt       REAL, -- degrees
    delivered  INTEGER NOT NULL DEFAULT TRUE, -- to the broker, as a reading
    PRIMARY KEY (mission_id, point_id, time),
    FOREIGN KEY (mission_id, point_id) REFERENCES mission_point ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
INSERT INTO measurement VALUES(1,4,1,1798589350559,'irradiance',920.38930000000004835,'W/m2',37.095004400000000544,-2.3579697999999997826,40.0,540.0,2,0.45100000000000001199,3.6699999999999999289,1);
CREATE TABLE mission_event (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    mission_id INTEGER NOT NULL,
    time       INTEGER NOT NULL,
    drone_id   INTEGER,
    point_id   INTEGER,
    code       TEXT NOT NULL,
    message    TEXT NOT NULL
) STRICT;
INSERT INTO mission_event VALUES(1,200,1798589314884,NULL,NULL,'registered','Registered.');
INSERT INTO mission_event VALUES(2,1,1798589316601,NULL,NULL,'requested','Requested.');
INSERT INTO mission_event VALUES(3,1,1798589316659,NULL,NULL,'started','Started, with the policy nearest.');
INSERT INTO mission_event VALUES(4,1,1798589316754,1,4,'assigned','Vehicle 1 flies to point 4 at 40 m.');
INSERT INTO mission_event VALUES(5,1,1798589350604,1,4,'measured','Vehicle 1 measured point 4: irradiance 920.4 W/m2.');
INSERT INTO mission_event VALUES(6,1,1798589350628,1,NULL,'landing','Vehicle 1 returns to its pad.');
INSERT INTO mission_event VALUES(7,1,1798589402084,1,NULL,'landed','Vehicle 1 has landed.');
INSERT INTO mission_event VALUES(8,1,1798589402084,NULL,NULL,'done','Done.');
CREATE TABLE vehicle (
    drone_id       INTEGER PRIMARY KEY REFERENCES drone,
    sensor_id      INTEGER NOT NULL REFERENCES sensor,
    pad_latitude   REAL,
    pad_longitude  REAL,
    pad_height     REAL NOT NULL DEFAULT 0,
    task_id        INTEGER REFERENCES task,
    order_id       INTEGER NOT NULL DEFAULT 0,
    duty           TEXT NOT NULL DEFAULT 'parked',
    point_id       INTEGER, -- the one it is flying to
    service        TEXT NOT NULL DEFAULT 'unreleased',
    boot_id        INTEGER,
    pack_lowest    REAL,
    pack_used      REAL NOT NULL DEFAULT 0,
    pack_flown_s   REAL NOT NULL DEFAULT 0,
    history_until  INTEGER NOT NULL DEFAULT 0,
    -- The airspace that is kept for it.
    from_latitude  REAL,
    from_longitude REAL,
    to_latitude    REAL,
    to_longitude   REAL,
    via_pad        INTEGER NOT NULL DEFAULT FALSE,
    spot_latitude  REAL,
    spot_longitude REAL,
    dips           INTEGER NOT NULL DEFAULT FALSE,
    is_above       INTEGER NOT NULL DEFAULT FALSE,
    detours        TEXT -- a JSON list: metres from its pad towards each of 32 bearings
) STRICT;
INSERT INTO vehicle VALUES(1,1,37.094729700000002026,-2.3583126999999999284,0.0,NULL,2,'parked',NULL,'released',453667507,94.0,6.0,84.60100000000005593,1798589402002,37.094729700000002026,-2.3583126999999999284,37.094729700000002026,-2.3583126999999999284,0,NULL,NULL,0,0,NULL);
CREATE TABLE vehicle_stint (
    drone_id INTEGER NOT NULL REFERENCES drone ON DELETE CASCADE,
    since    INTEGER NOT NULL,
    task_id  INTEGER REFERENCES task ON DELETE SET NULL,
    PRIMARY KEY (drone_id, since)
) STRICT, WITHOUT ROWID;
INSERT INTO vehicle_stint VALUES(1,1798589402003,NULL);
INSERT INTO vehicle_stint VALUES(1,1798589316603,2);
CREATE TABLE user (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    name          TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role          TEXT NOT NULL CHECK (role IN ('viewer', 'operator', 'admin')),
    password_hash TEXT NOT NULL,
    created_at    INTEGER NOT NULL DEFAULT (1000 * unixepoch())
) STRICT;
INSERT INTO user VALUES(1,'admin','admin','$argon2id$v=19$m=65536,t=2,p=1$zQu2ReQGqrV7l22DH+bGkg$LFYLfm1voCSL7+wAI324i45bjr/Ck8N34TC/KwrMP0c',1798589299000);
CREATE TABLE session (
    hash       TEXT PRIMARY KEY,
    user_id    INTEGER NOT NULL REFERENCES user ON DELETE CASCADE,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE invitation (
    hash       TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE sign_in_attempt (
    time    INTEGER NOT NULL DEFAULT (1000 * unixepoch()),
    user_id INTEGER NOT NULL, -- or below 0, standing for a name that nobody has
    address TEXT NOT NULL
) STRICT;
CREATE TABLE token (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role       TEXT NOT NULL CHECK (role IN ('viewer', 'operator', 'admin', 'drone', 'site')),
    hash       TEXT NOT NULL UNIQUE,
    drone_id   INTEGER,
    sensor_ids TEXT, -- a JSON list
    site_id    INTEGER,
    created_at INTEGER NOT NULL DEFAULT (1000 * unixepoch())
) STRICT;
INSERT INTO token VALUES(1,'lark','drone','$6$YmFuZGFkYS1zYWx0$2BsywPGag1LGXy7UxfCyeYChI0VLYnLXRKG9Oq9sZjHFFsYb2YrOc/wnNYUtCsEk+e5kao3pBHs5uZ7Aa9kB3A==',25,'[7]',NULL,1798589299000);
CREATE TABLE revocation (count INTEGER NOT NULL) STRICT;
INSERT INTO revocation VALUES(0);
CREATE TABLE audit (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    time    INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)),
    actor   TEXT NOT NULL,
    address TEXT,
    action  TEXT NOT NULL,
    detail  TEXT,
    refusal TEXT
) STRICT;
INSERT INTO audit VALUES(1,1798589299335,'local','127.0.0.1','POST /user','id 1, name: admin, role: admin, with a password',NULL);
INSERT INTO audit VALUES(2,1798589299345,'local','127.0.0.1','POST /token','id 1, {"name":"lark","role":"drone","droneId":25,"sensorIds":[7]}',NULL);
INSERT INTO audit VALUES(3,1798589299355,'local','127.0.0.1','POST /area','id 1, {"kind":"keep-out","latitude":37.1,"longitude":-2.3,"radius":10}',NULL);
INSERT INTO audit VALUES(4,1798589299372,'local','127.0.0.1','PUT /script/assign/mine',NULL,NULL);
INSERT INTO audit VALUES(5,1798589299383,'local','127.0.0.1','POST /mission','id 200, {"missionId":200,"name":"Example"}',NULL);
INSERT INTO audit VALUES(6,1798589299433,'local','127.0.0.1','POST /drone','id 25, {"droneId":25,"name":"Lark"}',NULL);
INSERT INTO audit VALUES(7,1798589299449,'local','127.0.0.1','POST /sensor','id 7, {"sensorId":7,"name":"Anemometer"}',NULL);
INSERT INTO audit VALUES(8,1798589299459,'local','127.0.0.1','POST /task','id 1, {"taskId":1,"missionId":200,"droneId":25,"sensorIds":[7]}',NULL);
INSERT INTO audit VALUES(9,1798589299470,'local','127.0.0.1','POST /mission','id 1, {"missionId":1,"points":[4],"dwell":1,"policy":"nearest"}',NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('point',30);
INSERT INTO sqlite_sequence VALUES('drone',25);
INSERT INTO sqlite_sequence VALUES('sensor',7);
INSERT INTO sqlite_sequence VALUES('user',1);
INSERT INTO sqlite_sequence VALUES('audit',9);
INSERT INTO sqlite_sequence VALUES('token',1);
INSERT INTO sqlite_sequence VALUES('area',1);
INSERT INTO sqlite_sequence VALUES('mission',200);
INSERT INTO sqlite_sequence VALUES('mission_event',8);
INSERT INTO sqlite_sequence VALUES('task',2);
CREATE INDEX mission_by_state ON mission (state, id);
CREATE INDEX mission_by_request ON mission (requested_at, id);
CREATE INDEX task_by_mission ON task (mission_id);
CREATE INDEX task_by_drone ON task (drone_id);
CREATE INDEX task_sensor_by_sensor ON task_sensor (sensor_id);
CREATE INDEX point_by_place ON point (latitude, longitude);
CREATE INDEX area_by_shape ON area (shape, name);
CREATE TRIGGER zone_added AFTER INSERT ON area WHEN new.kind <> 'area' BEGIN
    UPDATE site SET revision = revision + 1;
END;
CREATE TRIGGER zone_changed AFTER UPDATE ON area WHEN new.kind <> 'area' OR old.kind <> 'area' BEGIN
    UPDATE site SET revision = revision + 1;
END;
CREATE TRIGGER zone_removed AFTER DELETE ON area WHEN old.kind <> 'area' BEGIN
    UPDATE site SET revision = revision + 1;
END;
CREATE INDEX mission_point_due ON mission_point (mission_id, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX mission_script_by_mission ON mission_script (mission_id);
CREATE INDEX mission_script_by_policy ON mission_script (policy);
CREATE INDEX script_version_by_path ON script_version (path, id);
CREATE INDEX measurement_by_mission ON measurement (mission_id, time);
CREATE INDEX measurement_by_point ON measurement (point_id, time);
CREATE INDEX measurement_undelivered ON measurement (delivered) WHERE NOT delivered;
CREATE VIEW visit AS
SELECT point_id, time, asked.latitude, asked.longitude
FROM measurement CROSS JOIN mission_point AS asked USING (mission_id, point_id);
CREATE VIEW mission_point_state AS
SELECT *, (
    SELECT max(time) FROM measurement WHERE mission_id = wanted.mission_id AND point_id = wanted.point_id
) AS measured_at FROM mission_point AS wanted;
CREATE INDEX mission_event_by_mission ON mission_event (mission_id, id);
CREATE TRIGGER mission_starts_afresh AFTER INSERT ON mission BEGIN
    DELETE FROM mission_event WHERE mission_id = new.id;
END;
CREATE INDEX vehicle_stint_by_task ON vehicle_stint (task_id);
CREATE TRIGGER session_ended AFTER DELETE ON session BEGIN
    UPDATE revocation SET count = count + 1;
END;
CREATE TRIGGER token_revoked AFTER DELETE ON token BEGIN
    UPDATE revocation SET count = count + 1;
END;
CREATE TRIGGER password_changed AFTER UPDATE OF password_hash ON user
WHEN new.password_hash <> old.password_hash BEGIN
    DELETE FROM session WHERE user_id = new.id;
END;
COMMIT;
PRAGMA user_version = 1;
