/* load_readings DAYS SENSORS PERIOD_MS OTHER_DRONES: prints, as JSON, the CPU time that it takes to
 * load a field's readings. For the last half hour, each sensor reads four magnitudes once in a
 * period, and is placed by its drone's track. The other drones only fly, and with them comes a
 * logger that has many magnitudes. On each earlier day, four
 * sensors have a new task in every ten minutes of ten hours. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/config/data_folder.h"
#include "sql/field/reading_loader.h"
#include "tests/support/telemetry/sample_feed.h"

enum { MINUTE_MS = 60000, DAY_MS = 1440 * MINUTE_MS, FIX_PERIOD_MS = 200, UPDATES = 60 };

enum { LOGGER_ID = 999, LOGGER_MAGNITUDES = 100 };

static const int64_t LAST_MS = INT64_C(1700000040000);
static const struct geo_point SITE = { 37.1, -2.3 };

struct fleet_load {
    int sensors;
    int period_ms;
    int other_drones;
};

static void send_fix(struct sample_feed *feed, int id, int64_t time_ms)
{
    sample_feed_add(feed, STREAM_DRONE, id, time_ms,
                    "'battery':90,'position':{'latitude':37.10%05d,'longitude':-2.3000123,"
                    "'altitude':560.2,'height':45.1},'attitude':{'roll':0.021,'pitch':-0.125,"
                    "'yaw':1.571},'speed':{'x':9.87,'y':-1.23,'z':0.05}",
                    (int)(time_ms / 10 % 99991));
}

static void send_readings(struct sample_feed *feed, int id, int64_t time_ms)
{
    sample_feed_add(feed, STREAM_SENSOR, id, time_ms,
                    "'values':[{'magnitude':'temperature','value':21.5,'unit':'degC'},"
                    "{'magnitude':'irradiance','value':%d.5,'unit':'W/m2'},"
                    "{'magnitude':'wind_speed','value':4.2,'unit':'m/s'},"
                    "{'magnitude':'wind_direction','value':250,'unit':'deg'}]",
                    (int)(time_ms % 997));
}

/* It has no place, so every one of its magnitudes is searched in vain. */
static void send_logger(struct sample_feed *feed, int64_t time_ms)
{
    struct buffer values = { 0 };

    for (int i = 0; i < LOGGER_MAGNITUDES; i++) {
        buffer_append_format(&values, "{'magnitude':'string %d','value':8.25,'unit':'A'},", i);
    }
    sample_feed_add(feed, STREAM_SENSOR, LOGGER_ID, time_ms, "'values':[%s]", values.data);
    buffer_free(&values);
}

static void send_history(struct sample_feed *feed, int days)
{
    for (int day = days; day > 0; day--) {
        for (int step = 0; step < 4 * 600; step++) {
            int id = 1000 + 240 * day + step / 40 * 4 + step % 4;
            int64_t time_ms = LAST_MS - (int64_t)day * DAY_MS + (int64_t)step / 4 * MINUTE_MS;
            send_fix(feed, id, time_ms);
            send_readings(feed, id, time_ms);
        }
    }
}

static void send_span(struct sample_feed *feed, const struct fleet_load *load, int64_t start_ms,
                      int64_t end_ms)
{
    for (int64_t time_ms = start_ms; time_ms < end_ms; time_ms += FIX_PERIOD_MS) {
        /* The other drones send once a second, which makes the filling quicker. */
        int drones = load->sensors + (time_ms % 1000 == 0 ? load->other_drones : 0);
        if (drones > load->sensors) {
            send_logger(feed, time_ms);
        }
        for (int id = 1; id <= drones; id++) {
            send_fix(feed, id, time_ms);
            if (id <= load->sensors && time_ms % load->period_ms == 0) {
                send_readings(feed, id, time_ms - 70);
            }
        }
    }
    sample_feed_commit(feed);
}

static double cpu_ms(void)
{
    return 1000.0 * (double)clock() / CLOCKS_PER_SEC;
}

/* Asks what an update of the field asks. Returns the CPU time. */
static double update(struct reading_loader *loader, int64_t time_ms, size_t *count)
{
    const struct reading_scope scope = { time_ms, &SITE, 1 };
    struct loaded_readings loaded = { 0 };
    struct error err;
    double start_ms = cpu_ms();
    char *magnitude = reading_loader_usual_magnitude(loader, &scope, &err);

    if (!magnitude || !json_discard(reading_loader_recent_magnitudes(loader, &scope, &err)) ||
        !reading_loader_load(loader, magnitude, &scope, &loaded, &err)) {
        exit(program_status(false, &err));
    }
    *count = loaded.readings.count;
    loaded_readings_release(&loaded);
    free(magnitude);
    return cpu_ms() - start_ms;
}

int main(int argc, char **argv)
{
    struct sample_feed feed;
    double total_ms = 0;
    size_t count = 0;

    if (argc != 5) {
        options_refuse("load_readings", "expected DAYS SENSORS PERIOD_MS OTHER_DRONES");
    }
    const struct fleet_load load = { (int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10),
                                     (int)strtol(argv[4], NULL, 10) };
    sample_feed_open(&feed, scratch_new());
    send_history(&feed, (int)strtol(argv[1], NULL, 10));
    send_span(&feed, &load, LAST_MS - (int64_t)31 * MINUTE_MS, LAST_MS);

    struct db *telemetry = sample_feed_connect(&feed, DATA_TELEMETRY_DB, db_open_telemetry_to_read);
    struct reading_loader *loader = reading_loader_new(telemetry, feed.intake.fleet);
    double first_ms = update(loader, LAST_MS, &count);
    for (int64_t time_ms = LAST_MS; time_ms < LAST_MS + 1000 * (int64_t)UPDATES; time_ms += 1000) {
        send_span(&feed, &load, time_ms, time_ms + 1000);
        total_ms += update(loader, time_ms + 1000, &count);
    }
    printf("{\"readings\":%zu,\"first\":%.1f,\"later\":%.2f}\n", count, first_ms,
           total_ms / UPDATES);
    reading_loader_free(loader);
    db_close(telemetry);
    sample_feed_close(&feed);
    return 0;
}
