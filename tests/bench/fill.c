/* fill DIR DRONES SAMPLES_EACH [readings]: makes a large database faster than a broker could
 * deliver it, through ingest's own code. Drone N has task N, and sends every 200 ms up to the same
 * last time. With `readings`, each sends an irradiance every second instead, from a circle under
 * waves of cloud.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/config/data_folder.h"
#include "ingest/intake.h"

static const int64_t LAST_MS = INT64_C(1700000000000);

static void add_message(struct inbox *inbox, long drone, long steps_before_last)
{
    char topic[100];
    char payload[300];
    long wobble = steps_before_last % 997;
    int length =
        snprintf(payload, sizeof payload,
                 "{\"time\":%" PRId64 ",\"battery\":90,\"position\":{\"latitude\":41.8151%03ld,"
                 "\"longitude\":-2.6511%03ld,\"altitude\":1063.%ld},\"attitude\":{\"roll\":0.%03ld,"
                 "\"pitch\":-0.125,\"yaw\":1.571},\"speed\":{\"x\":9.87,\"y\":-1.23,\"z\":0.05}}",
                 LAST_MS - 200 * steps_before_last, wobble, wobble, wobble % 100, wobble);

    snprintf(topic, sizeof topic, "d112/telemetry/mission/%ld/task/%ld/drone/%ld", drone, drone,
             drone);
    inbox_add(inbox, &(struct mqtt_message){ topic, payload, .length = (size_t)length },
              AGE_QUEUED);
}

static void add_reading(struct inbox *inbox, long drone, long seconds_before_last)
{
    char topic[100];
    char payload[300];
    double time_s = -(double)seconds_before_last;
    double north_m = 300 * sin(time_s / 40 + 1.5 * (double)drone);
    double east_m = 300 * cos(time_s / 40 + 1.5 * (double)drone);
    double value =
        600 + 200 * sin((east_m - 6 * time_s) / 170) + 150 * sin((north_m - 2 * time_s) / 110);
    int length =
        snprintf(payload, sizeof payload,
                 "{\"time\":%" PRId64 ",\"position\":{\"latitude\":%.7f,\"longitude\":%.7f},"
                 "\"values\":[{\"magnitude\":\"irradiance\",\"value\":%.1f,\"unit\":\"W/m2\"}]}",
                 LAST_MS - 1000 * seconds_before_last, 41.815 + north_m / 111000,
                 -2.651 + east_m / 83000, value);

    snprintf(topic, sizeof topic, "d112/telemetry/mission/%ld/task/%ld/sensor/%ld", drone, drone,
             drone);
    inbox_add(inbox, &(struct mqtt_message){ topic, payload, .length = (size_t)length },
              AGE_QUEUED);
}

int main(int argc, char **argv)
{
    struct intake intake = { .settings = settings_defaults() };
    struct inbox inbox = { 0 };
    struct error err;

    if (argc != 4 && argc != 5) {
        options_refuse("fill", "expected DIR DRONES SAMPLES_EACH [readings]");
    }
    long drones = strtol(argv[2], NULL, 10);
    bool ok = data_folder_enter(argv[1], &err) && intake_open(&intake, &err);

    intake.settings.auto_register = true;
    for (long left = drones * strtol(argv[3], NULL, 10); ok && left-- > 0;) {
        (argc == 5 ? add_reading : add_message)(&inbox, drones - left % drones, left / drones);
        if (inbox_is_full(&inbox) || left == 0) {
            ok = intake_store(&intake, &inbox, &err);
            inbox_clear(&inbox);
        }
    }
    inbox_free(&inbox);
    intake_close(&intake);
    return program_status(ok, &err);
}
