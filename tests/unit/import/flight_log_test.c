/* The readers of flight logs, and how a file's type is told. */
#include "core/base/file.h"
#include "core/import/file_type.h"
#include "core/import/flight_log.h"
#include "tests/support/unit.h"

#define NOON_MS INT64_C(1750507200000) /* 2025-06-21T12:00:00Z */
#define NOON_GPS "561618000, 2371"     /* the same, as milliseconds of a GPS week */

static struct buffer file;
static struct recording recording;
static struct buffer output;

static bool list_sample(void *context, const struct stream_name *stream,
                        const struct payload *payload, struct error *err)
{
    (void)context;
    (void)err;
    buffer_append_format(&output, "%d@%lld", (int)stream->source_id,
                         (long long)(payload->time_ms - NOON_MS));
    for (const char *next = payload->members.data; *next; next++) {
        buffer_append(&output, next, *next != '"');
    }
    buffer_append_text(&output, "\n");
    return true;
}

static bool list_event(void *context, enum mission_list list, const char *text, size_t length,
                       struct error *err)
{
    json_t *event = json_from_text(text, length, err);

    (void)context;
    assert_int_equal(list, MISSION_EVENTS);
    buffer_append_format(&output, "event@%lld %s\n",
                         (long long)(json_integer_at(event, "time") - NOON_MS),
                         json_text_at(event, "message"));
    return json_discard(event);
}

/* Reads and empties `file`. Returns a line for each sample, with its drone and its milliseconds
 * after noon, and for each event; or the reason for a refusal. */
static const char *read_from(int64_t start_ms)
{
    static struct error err;

    recording = (struct recording){ file.data, file.length, .start_ms = start_ms };
    file.length = output.length = 0;

    const struct file_type *type = file_type_for("", &recording, USE_AS_FLIGHT);
    assert_non_null(type->read);
    bool ok =
        type->read(&recording, (struct recording_sink){ list_sample, NULL, list_event }, &err);
    json_decref(recording.mission);
    return ok ? output.data : err.message;
}

static const char *read_text(const char *text)
{
    buffer_append_text(&file, text);
    return read_from(0);
}

static const char *read_fixture(const char *path)
{
    struct error err;

    assert_succeeds(file_read(path, 4096, &file, &err), err);
    return read_from(0);
}

static const char *title_of(const char *name, const char *text, enum file_use use)
{
    return file_type_for(name, &(struct recording){ text, .length = strlen(text) }, use)->title;
}

#define PUT(type, value) buffer_append(&file, &(type){ value }, sizeof(type))

static void put_padded(const char *text, size_t size)
{
    memset(buffer_reserve(&file, size), 0, size);
    memcpy(file.data + file.length, text, strnlen(text, size));
    buffer_advance(&file, size);
}

static void put_header(uint8_t type)
{
    buffer_append_text(&file, "\xA3\x95");
    PUT(uint8_t, type);
}

static void put_fmt(uint8_t type, uint8_t length, const char *name, const char *letters,
                    const char *columns)
{
    put_header(128);
    PUT(uint8_t, type);
    PUT(uint8_t, length);
    put_padded(name, 4);
    put_padded(letters, 16);
    put_padded(columns, 64);
}

/* As ArduCopter 3.2 wrote it, on 21 June 2014. */
static void put_old_gps(uint32_t ms)
{
    put_header(130);
    PUT(uint8_t, 3);
    PUT(uint32_t, 561616000 + ms);
    PUT(uint16_t, 1797);
    PUT(int32_t, -353632610);
    PUT(int32_t, 1491652300);
    PUT(int32_t, -125);
    PUT(int32_t, 58400);
    PUT(uint32_t, 90000 + ms);
}

#define TEXT_FORMATS                                                                               \
    "FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\r\n"                                \
    "FMT, 1, 9, GPS, QBBIHLLefffB, TimeUS,I,Status,GMS,GWk,Lat,Lng,Alt,Spd,GCrs,VZ,U\r\n"          \
    "FMT, 2, 9, POS, QLLff, TimeUS,Lat,Lng,Alt,RelHomeAlt\r\n"                                     \
    "FMT, 3, 9, MSG, QZ, TimeUS,Message\r\n"                                                       \
    "FMT, 4, 9, MODE, QMB, TimeUS,Mode,ModeNum\r\n"                                                \
    "FMT, 5, 9, PARM, QNf, TimeUS,Name,Value\r\n"                                                  \
    "FMT, 6, 9, ATT, Qffff, TimeUS,DesRoll,Roll,Pitch,Yaw\r\n"                                     \
    "FMT, 7, 9, BAT, QBB, TimeUS,Inst,RemPct\r\n"                                                  \
    "FMT, 8, 9, XKF1, QBfff, TimeUS,C,VN,VE,VD\r\n"

TEST(an_ardupilot_log_with_only_gps_records_is_a_flight)
{
    assert_string_equal(
        read_fixture("tests/files/logs/ardupilot.bin"),
        "1@0,position:{latitude:37.095,longitude:-2.36,altitude:540,height:0}\n"
        "1@1000,position:{latitude:37.09501,longitude:-2.36,altitude:540,height:0}\n");
    assert_true(recording.names_no_drone);
}

TEST(ardupilots_estimates_are_dated_by_a_later_fix)
{
    assert_string_equal(
        read_text(TEXT_FORMATS "PARM, 1, SYSID_THISMAV, 7\r\n"
                               "MSG, 1000000, ArduCopter V4.6.3, for a test\r\n"
                               "MODE, 1000000, Loiter, 5\r\n"
                               "GPS, 1000000, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1\r\n"
                               "POS, 1500000, 0, 0, 0, 0\r\n"
                               "ATT, 1900000, 9, 90, -45, 270\r\n"
                               "BAT, 1900000, 0, 87\r\nBAT, 1900000, 1, 5\r\n"
                               "XKF1, 1900000, 0, 1, 2, -3\r\nXKF1, 1900000, 1, 9, 9, 9\r\n"
                               "POS, 2000000, 37.5, -2.25, 550, 10\r\n"
                               "GPS, 3000000, 0, 3, " NOON_GPS ", 37.4, -2.2, 1, 5, 0, 0, 1\r\n"
                               "POS, 72000002000000, 37.5, -2.25, 550, 10\r\n"
                               "POS, 4000000, 37.5, -2.2"),
        "event@-2000 ArduCopter V4.6.3, for a test\n"
        "7@-1000,battery:87,position:{latitude:37.5,longitude:-2.25,altitude:550,height:10},"
        "attitude:{roll:1.5708,pitch:-0.7854,yaw:-1.5708},speed:{x:1,y:2,z:-3},mode:LOITER\n");
    assert_int_equal(recording.skipped_bytes, strlen("POS, 4000000, 37.5, -2.2"));
}

TEST(only_the_receiver_in_use_gives_positions)
{
    assert_string_equal(
        read_text(TEXT_FORMATS "MSG, 0, ArduPlane V4.5\nMODE, 0, FBWA, 5\nBAT, 0, 0, 255\n"
                               "GPS, 0, 0, 3, " NOON_GPS ", 1, 1, 1, 0, 0, 0, 0\n"
                               "GPS, 0, 1, 3, " NOON_GPS ", 37.5, -2.25, 9, 5, 90, 1, 1\n"),
        "event@0 ArduPlane V4.5\n"
        "1@0,position:{latitude:37.5,longitude:-2.25,altitude:9,height:0},speed:{x:0,y:5,z:1},"
        "mode:FBWA\n");
}

TEST(an_old_log_has_other_names_and_fewer_leap_seconds_and_survives_damage)
{
    put_fmt(130, 30, "GPS", "BIHLLeeI", "Status,TimeMS,Week,Lat,Lng,RelAlt,Alt,T");
    put_old_gps(0);
    put_old_gps(200);
    file.length -= 7;
    put_old_gps(400);
    put_old_gps(600);
    file.length -= 1;

    /* That day was 4018 days before the day of NOON_MS. */
    assert_string_equal(read_from(0), "1@-347155200000,position:{latitude:-35.363261,longitude:149."
                                      "16523,altitude:584,height:-1.25}\n"
                                      "1@-347155199600,position:{latitude:-35.363261,longitude:149."
                                      "16523,altitude:584,height:-1.25}\n");
    assert_int_equal(recording.skipped_bytes, 23 + 29);
}

TEST(an_old_message_without_a_time_takes_the_time_of_its_neighbours)
{
    assert_contains(read_text("FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\n"
                              "FMT, 1, 9, MSG, Z, Message\nFMT, 2, 9, ATT, I, TimeMS\n"
                              "FMT, 3, 9, GPS, BIHLLI, Status,TimeMS,Week,Lat,Lng,T\n"
                              "MSG, First\nATT, 4000\nATT, 4500\nMSG, Second\n"
                              "GPS, 3, " NOON_GPS ", 1, 2, 5000\n"),
                    "event@-1000 First\nevent@-500 Second\n1@0,");
}

TEST(a_log_without_true_times_needs_a_start)
{
    const char *text = TEXT_FORMATS "MSG, 5000000, Hello\nPOS, 7000000, 37.5, -2.25, 550, 10\n";

    assert_contains(read_text(text), "--start");
    buffer_append_text(&file, text);
    assert_contains(read_from(NOON_MS), "event@0 Hello\n1@2000,");
    assert_contains(read_text(TEXT_FORMATS), "no positions");
}

TEST(a_clock_is_corrected_by_two_times_that_agree_and_never_by_one)
{
    struct flight_log log = flight_log_open(&recording, (struct recording_sink){ 0 }, NULL);

    flight_log_note_time(&log, 0, 5000);
    flight_log_note_time(&log, 0, NOON_MS + 2000);
    flight_log_note_time(&log, 1000, NOON_MS + 1000);
    assert_near(log.clock.offset_ms, NOON_MS + 2000, 0);
    flight_log_note_time(&log, 2000, NOON_MS + 2000);
    flight_log_note_time(&log, 3000, NOON_MS + 9e9);
    assert_near(log.clock.offset_ms, NOON_MS, 0);
}

static size_t message_at;

static void begin_message(char type)
{
    message_at = file.length;
    PUT(uint16_t, 0);
    PUT(char, type);
}

static void end_message(const char *text)
{
    buffer_append_text(&file, text);
    memcpy(file.data + message_at, &(uint16_t){ (uint16_t)(file.length - message_at - 3) }, 2);
}

static void begin_ulog(uint64_t incompatible_flags)
{
    put_padded("ULog\x01\x12\x35\x01", 16);
    begin_message('B');
    PUT(uint64_t, 0);
    PUT(uint64_t, incompatible_flags);
    put_padded("", 24);
    end_message("");
}

static void put_format(const char *text)
{
    begin_message('F');
    end_message(text);
}

static void subscribe(uint8_t instance, uint16_t id, const char *topic)
{
    begin_message('A');
    PUT(uint8_t, instance);
    PUT(uint16_t, id);
    end_message(topic);
}

static void begin_data(uint16_t id, uint64_t time_ms)
{
    begin_message('D');
    PUT(uint16_t, id);
    PUT(uint64_t, time_ms * 1000);
}

static void put_fix(uint16_t id, uint64_t time_ms, uint8_t fix_type, double latitude_deg)
{
    begin_data(id, time_ms);
    put_padded("", 6);
    PUT(double, latitude_deg);
    PUT(double, -2.25);
    PUT(double, 550);
    PUT(uint64_t, (NOON_MS + time_ms) * 1000);
    PUT(uint8_t, fix_type);
    end_message("");
}

static void define_receivers(void)
{
    put_format("sensor_gps:uint64_t timestamp;part[2] parts;double latitude_deg;"
               "double longitude_deg;double altitude_msl_m;uint64_t time_utc_usec;uint8_t fix_type;"
               "uint8_t[3] _padding0;");
    put_format("part:int16_t a;uint8_t[1] _padding0;");
    subscribe(0, 0, "sensor_gps");
    subscribe(1, 1, "sensor_gps");
}

TEST(a_px4_log_with_the_old_field_names_is_a_flight)
{
    assert_string_equal(read_fixture("tests/files/logs/px4.ulg"),
                        "1@0,position:{latitude:37.095,longitude:-2.36,altitude:540,height:0}\n");
}

TEST(a_px4_log_gives_the_first_receivers_fixes_and_survives_damage)
{
    begin_ulog(0);
    define_receivers();
    put_fix(0, 100, 0, 1);
    put_fix(1, 200, 3, 2);
    put_fix(0, 300, 3, 37.5);
    put_fix(0, 400, 3, 3);
    file.length -= 9;
    put_fix(0, 500, 3, 37.75);
    put_fix(0, 600, 3, 4);
    file.length -= 1;
    assert_string_equal(read_from(0),
                        "1@300,position:{latitude:37.5,longitude:-2.25,altitude:550,height:0}\n"
                        "1@500,position:{latitude:37.75,longitude:-2.25,altitude:550,height:0}\n");
    assert_int_equal(recording.skipped_bytes, 2 * 52 - 10);
}

static void put_floats(uint16_t id, const float *values, size_t count)
{
    begin_data(id, 0);
    buffer_append(&file, values, count * sizeof *values);
    end_message("");
}

TEST(px4s_estimates_come_with_the_rest_of_its_state)
{
    begin_ulog(0);
    put_format("vehicle_global_position:uint64_t timestamp;float lat;float lon;float alt;");
    put_format("vehicle_attitude:uint64_t timestamp;float[4] q;");
    put_format("vehicle_local_position:uint64_t timestamp;float vx;float vy;float vz;");
    put_format("battery_status:uint64_t timestamp;float remaining;");
    put_format("home_position:uint64_t timestamp;float alt;");
    put_format("vehicle_status:uint64_t timestamp;float nav_state;");
    begin_message('P');
    buffer_append_text(&file, "\x12int32_t MAV_SYS_ID");
    PUT(int32_t, 9);
    end_message("");
    define_receivers();
    subscribe(0, 2, "vehicle_attitude");
    subscribe(0, 3, "vehicle_local_position");
    subscribe(0, 4, "battery_status");
    subscribe(0, 5, "home_position");
    subscribe(0, 6, "vehicle_status");
    subscribe(0, 7, "vehicle_global_position");
    put_floats(2, (float[]){ 0.8923991F, 0.2391176F, 0.0990458F, 0.3696438F }, 4);
    put_floats(3, (float[]){ 1, 2, -3 }, 3);
    put_floats(4, (float[]){ 0.875F }, 1);
    put_floats(5, (float[]){ 500 }, 1);
    put_floats(6, (float[]){ 5 }, 1);
    put_floats(7, (float[]){ 37.5F, -2.25F, 530 }, 3);
    begin_message('L');
    PUT(char, '6');
    PUT(uint64_t, 50000);
    end_message("Takeoff detected\t");
    put_fix(0, 100, 3, 1);
    assert_string_equal(
        read_from(0),
        "9@0,battery:87.5,position:{latitude:37.5,longitude:-2.25,altitude:530,height:30},"
        "attitude:{roll:0.5236,pitch:0,yaw:0.7854},speed:{x:1,y:2,z:-3},mode:AUTO_RTL\n"
        "event@50 Takeoff detected\n");
}

TEST(a_ulog_that_is_newer_or_nests_without_end_is_refused)
{
    begin_ulog(2);
    assert_contains(read_from(0), "newer ULog format");
    begin_ulog(0);
    put_format("sensor_gps:uint64_t timestamp;sensor_gps[9] a;sensor_gps b;double latitude_deg;");
    subscribe(0, 0, "sensor_gps");
    put_fix(0, 100, 3, 1);
    assert_contains(read_from(0), "no positions");
}

TEST(an_airdata_log_is_a_flight_in_metres)
{
    assert_string_equal(
        read_fixture("tests/files/logs/flight-log.csv"),
        "1@0,battery:99,position:{latitude:37.095,longitude:-2.36,height:0}\n"
        "1@1000,battery:98,position:{latitude:37.09501,longitude:-2.36,height:1.524}\n"
        "1@2000,battery:97,position:{latitude:37.09502,longitude:-2.36,height:3.048}\n"
        "1@3000,battery:96,position:{latitude:37.09503,longitude:-2.36,height:4.572}\n"
        "1@4000,battery:95,position:{latitude:37.09504,longitude:-2.36,height:6.096}\n");
}

#define AIRDATA                                                                                    \
    "time(millisecond),datetime(utc),latitude,longitude,height_above_takeoff(feet),"               \
    "altitude_above_seaLevel(feet), xSpeed(mph), "                                                 \
    "compass_heading(degrees),altitude(feet),message\n"

TEST(airdatas_fraction_of_a_second_comes_from_where_the_second_changes)
{
    assert_string_equal(
        read_text(AIRDATA "0,1970-01-01 00:00:00,0,0,0,0,0,0,0,\"Wind, strong\"\n"
                          "100,2025-06-21 11:59:59,37.5,-2.25,100,1000,10,270,7,\"Wind, strong\"\n"
                          "200,2025-06-21 12:00:00,37.5,-2.25,,,,,,\n"
                          "300,2025-06-21 12:00:00,37.5,-2.2"),
        "event@-200 Wind, strong\n"
        "1@-100,position:{latitude:37.5,longitude:-2.25,altitude:304.8,height:30.48},"
        "attitude:{yaw:-1.5708},speed:{x:4.4704}\n"
        "1@0,position:{latitude:37.5,longitude:-2.25}\n");
    assert_int_equal(recording.skipped_bytes, strlen("300,2025-06-21 12:00:00,37.5,-2.2"));
}

#define LITCHI                                                                                     \
    "\xEF\xBB\xBFMy flight\r\nlatitude;longitude;altitude(m);time(millisecond);datetime(local);"   \
    "datetime(utc);velocityZ(mps);remainPowerPercent;flightmode\r\n;;;;;;;;\r\n"                   \
    "37,5;-2,25;12,5;40;2025-06-21 14:00:00.250;2025-06-21 12:00:00.250;-1,5;80;GPS_ATTI\r\n"

TEST(a_litchi_log_is_read_by_utc_also_after_a_spreadsheet_has_saved_it)
{
    assert_string_equal(read_text(LITCHI),
                        "1@250,battery:80,position:{latitude:37.5,longitude:-2.25,height:12.5},"
                        "speed:{z:-1.5},mode:GPS_ATTI\n");
}

TEST(headings_may_be_retyped_and_cells_quoted_or_padded_with_nuls)
{
    static const char text[] = "Time (millisecond),Datetime (UTC),Planename,Latitude,Longitude,"
                               "Battery Percent,altitudeRaw,\" zSpeed [km/h]\"\n"
                               "0,2025/06/21 12:00:00,Mini\0\0,37.5,-2.25,50,7,\" 3.6\"\n";

    buffer_append(&file, text, sizeof text - 1);
    assert_string_equal(read_from(0),
                        "1@0,battery:50,position:{latitude:37.5,longitude:-2.25},speed:{z:1}\n");
    assert_string_equal(read_text("Mission id;Task id;Drone id;time;utc;battery\n"
                                  "1;2;25.0;1,75E+12;2025-06-21T12:00:00.001Z;9,5\n"),
                        "25@1,battery:9.5\n");
}

TEST(a_table_that_could_be_misread_is_refused)
{
    assert_contains(read_text(AIRDATA "0,01/02/2025 12:00:00,37.5,-2.25,,,,,,\n"),
                    "line 2: datetime(utc) must be like");
    assert_contains(read_text(AIRDATA "0,2025-06-21 12:00:00,37.5,-2.25,\"1,012\",,,,,\n"),
                    "line 2: height_above_takeoff(feet) must be a plain number");
    assert_contains(read_text("missionId,taskId,droneId,time\n1,2,3,1750507200000000\n"),
                    "line 2: time must be UNIX milliseconds");
    assert_contains(read_text("time(millisecond),latitude,longitude,altitude(yards)\n0,1,2,3\n"),
                    "'altitude(yards)' is not known");
    assert_contains(read_text("time(millisecond),datetime(local),latitude,longitude\n"
                              "0,2025-06-21 14:00:00,1,2\n"),
                    "--start");
}

#define POINT(time) "<trkpt lat='37.5' lon='-2.25'><time>2025-06-21T" time "</time></trkpt>"
#define TRACK(points) "<trk><trkseg>" points "</trkseg></trk>"
#define HERE ",position:{latitude:37.5,longitude:-2.25}\n"

TEST(gpx_tracks_that_overlap_in_time_are_different_aircraft)
{
    assert_string_equal(read_text("<gpx>" TRACK(POINT("14:00:01+02:00")) TRACK(POINT("12:00:02"))
                                      TRACK(POINT("12:00:00.5Z")) "</gpx>"),
                        "1@1000" HERE "1@2000" HERE "2@500" HERE);
}

TEST(a_gpx_track_may_be_cut_short)
{
    assert_string_equal(
        read_text(
            "<gpx><trk><trkseg><trkpt lat='1' lon='2'><ele>540</ele>"
            "<time>2025-06-21T12:00:00Z</time></trkpt><trkpt lat='1' lon='2'><ele> 550.5 </ele>"
            "<time>2025-06-21T12:00:01Z</time></trkpt><trkpt la"),
        "1@0,position:{latitude:1,longitude:2,altitude:540,height:0}\n"
        "1@1000,position:{latitude:1,longitude:2,altitude:550.5,height:10.5}\n");
    assert_int_equal(recording.skipped_bytes, strlen("<trkpt la"));
}

TEST(a_clock_chips_first_days_are_no_true_time)
{
    const char *log = "time(millisecond),datetime(utc),latitude,longitude\n"
                      "0,2000-01-01 00:02:00,37.5,-2.25\n";

    assert_contains(read_text(log), "--start");
    buffer_append_text(&file, log);
    assert_string_equal(read_from(NOON_MS), "1@0" HERE);
}

/* Each time is `prefix` and a count that grows by `step`, and by `pause` once. */
static const char *title_of_table(const char *header, const char *prefix, int step, int pause,
                                  enum file_use use)
{
    output.length = 0;
    buffer_append_text(&output, header);
    for (int row = 0; row < 55; row++) {
        buffer_append_format(&output, "37.5,-2.25,%s%02d\n", prefix,
                             row * step + (row > 9) * pause);
    }
    return title_of("a.csv", output.data, use);
}

TEST(a_loggers_table_is_not_a_site_but_a_survey_with_times_is)
{
    const char *minute = "2025-06-21 12:00:";

    assert_contains(title_of_table("lat,lon,time\n", minute, 1, 1, USE_UNSAID), "a track");
    assert_contains(title_of_table("Lat,Lng,TimeUS\n", "", 100000, 900, USE_UNSAID), "a track");
    assert_contains(title_of_table("lat,lon,time\n", minute, 1, 1, USE_AS_AREA), "a site");
    assert_contains(title_of_table("lat,lon,time,name\n", minute, 1, 1, USE_UNSAID), "a site");
    assert_contains(title_of_table("lat,lon,time\n", minute, 0, 0, USE_UNSAID), "a site");
    assert_contains(title_of_table("lat,lon,time\n", "", 30000, 60000, USE_UNSAID), "a site");
}

TEST(a_flight_is_told_from_a_site_that_looks_like_one)
{
    const char *track = "<gpx>" TRACK(POINT("12:00:00Z")) "</gpx>";
    const char *both = "<gpx><wpt lat='1' lon='2'/>" TRACK(POINT("12:00:00Z")) "</gpx>";
    const char *ours = "<gpx creator='Bandada'><wpt/>" TRACK(POINT("12:00:00Z")) "</gpx>";
    static const char *const sites[] = {
        "<gpx><trk><trkseg><trkpt lat='1' lon='2'/></trkseg></trk></gpx>",
        "latitude,longitude,altitude(feet),heading(deg),curvesize(feet),altitudemode\n1,2,3,4,5,0",
        "name,latitude,longitude,datetime(utc)\nA,1,2,2025-06-21 12:00:00\n",
        "",
    };

    for (size_t i = 0; i < sizeof sites / sizeof *sites; i++) {
        assert_string_equal(title_of("a", sites[i], USE_AS_FLIGHT), "a site file");
    }
    assert_string_equal(title_of("a", track, USE_UNSAID), "a GPX track with times");
    assert_string_equal(title_of("a", track, USE_AS_AREA), "a site file");
    assert_string_equal(title_of("a", both, USE_UNSAID), "a site file");
    assert_string_equal(title_of("a", both, USE_AS_FLIGHT), "a GPX track with times");
    assert_string_equal(title_of("a", ours, USE_UNSAID), "a GPX track with times");
    assert_string_equal(title_of("a", LITCHI, USE_AS_AREA), "a Litchi flight log");
    assert_string_equal(title_of("a", AIRDATA, USE_UNSAID), "an Airdata flight log");
    assert_string_equal(
        title_of("a", "sep=,\nOSD.flyTime [s],OSD.latitude,OSD.longitude\n", USE_UNSAID),
        "a DJI flight record");
    assert_string_equal(title_of("a.json", "{\"telemetry\":[]}", USE_UNSAID), "a mission's export");
    assert_string_equal(title_of("a.json", "[{\"lat\":1}]", USE_UNSAID), "a site file");
    assert_string_equal(title_of("a", "NCOLS 3\n", USE_UNSAID), "an elevation model");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ardupilot_log_with_only_gps_records_is_a_flight),
        cmocka_unit_test(ardupilots_estimates_are_dated_by_a_later_fix),
        cmocka_unit_test(only_the_receiver_in_use_gives_positions),
        cmocka_unit_test(an_old_log_has_other_names_and_fewer_leap_seconds_and_survives_damage),
        cmocka_unit_test(an_old_message_without_a_time_takes_the_time_of_its_neighbours),
        cmocka_unit_test(a_log_without_true_times_needs_a_start),
        cmocka_unit_test(a_clock_is_corrected_by_two_times_that_agree_and_never_by_one),
        cmocka_unit_test(a_px4_log_with_the_old_field_names_is_a_flight),
        cmocka_unit_test(a_px4_log_gives_the_first_receivers_fixes_and_survives_damage),
        cmocka_unit_test(px4s_estimates_come_with_the_rest_of_its_state),
        cmocka_unit_test(a_ulog_that_is_newer_or_nests_without_end_is_refused),
        cmocka_unit_test(an_airdata_log_is_a_flight_in_metres),
        cmocka_unit_test(airdatas_fraction_of_a_second_comes_from_where_the_second_changes),
        cmocka_unit_test(a_litchi_log_is_read_by_utc_also_after_a_spreadsheet_has_saved_it),
        cmocka_unit_test(headings_may_be_retyped_and_cells_quoted_or_padded_with_nuls),
        cmocka_unit_test(a_table_that_could_be_misread_is_refused),
        cmocka_unit_test(gpx_tracks_that_overlap_in_time_are_different_aircraft),
        cmocka_unit_test(a_gpx_track_may_be_cut_short),
        cmocka_unit_test(a_clock_chips_first_days_are_no_true_time),
        cmocka_unit_test(a_loggers_table_is_not_a_site_but_a_survey_with_times_is),
        cmocka_unit_test(a_flight_is_told_from_a_site_that_looks_like_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
