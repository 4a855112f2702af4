#include "vehicle/sensors/sensor_settings.h"

#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "core/config/options.h"
#include "core/link/channel.h"
#include "vehicle/sensors/modbus_bus.h"

#define HEADING "sensor "
#define SETTINGS_OF_MAIN_SENSOR "sensor instrument sensor-gain sensor-offset"
#define REFUSE(err, ...) FAIL(err, ERROR_INVALID, "bad_setting", __VA_ARGS__)

static const double LARGEST_CALIBRATION = 1e9;

/* Room for every text of a settings file of the largest size. */
static char kept_texts[1 << 17];
static size_t kept_length;

static const char *keep(const char *text)
{
    char *kept = kept_texts + kept_length;

    snprintf(kept, sizeof kept_texts - kept_length, "%s", text);
    kept_length += strlen(kept) + (kept_length + strlen(kept) + 1 < sizeof kept_texts);
    return kept;
}

bool sensor_settings_check_port(const char *name, struct error *err)
{
    struct modbus_port port;

    return modbus_port_is_named(name) ? modbus_port_parse(name, &port, err)
                                      : channel_check_name(name, err);
}

static struct sensor_config *find_sensor(struct sensor_configs *sensors, const char *name)
{
    for (size_t i = 0; i < sensors->count; i++) {
        if (strcmp(sensors->items[i].name, name) == 0) {
            return &sensors->items[i];
        }
    }
    return NULL;
}

static bool check_room(const struct sensor_configs *sensors, struct error *err)
{
    return sensors->count < EQUIPMENT_MAX_SENSORS ||
           REFUSE(err, "a vehicle may have at most %d sensors", EQUIPMENT_MAX_SENSORS);
}

static bool add_sensor(struct sensor_configs *sensors, const char *name, struct error *err)
{
    size_t length = strlen(name);

    if (!length || length >= EQUIPMENT_SENSOR_BYTES ||
        strspn(name, SCRIPT_NAME_ALPHABET) < length) {
        return REFUSE(err, "a sensor's name must be 1 to %d letters, digits, - or _, not '%s'",
                      EQUIPMENT_SENSOR_BYTES - 1, name);
    }
    if (!check_room(sensors, err)) {
        return false;
    }
    sensors->items[sensors->count++] = (struct sensor_config){ keep(name), .calibration.gain = 1 };
    return true;
}

/* Sets the options that C itself uses. The rest are for the driver to judge. */
static bool assign(struct sensor_config *sensor, const struct sensor_option *option,
                   struct error *err)
{
    const char *dot = strchr(option->key, '.');
    struct calibration of_magnitude;
    struct calibration *calibration = dot ? &of_magnitude : &sensor->calibration;
    const struct option_row rows[] = {
        { "gain", OPTION_REAL, &calibration->gain, .min = -LARGEST_CALIBRATION,
          .max = LARGEST_CALIBRATION },
        { "offset", OPTION_REAL, &calibration->offset, .min = -LARGEST_CALIBRATION,
          .max = LARGEST_CALIBRATION },
        { "driver", OPTION_TEXT, &sensor->driver, .check = script_check_name },
        { "port", OPTION_TEXT, &sensor->port, .check = sensor_settings_check_port },
    };
    size_t count = dot ? 2 : 4;
    size_t index = option_find(rows, count, dot ? dot + 1 : option->key);
    struct error why;

    return index == count || option_assign(&rows[index], option->value, &why) ||
           REFUSE(err, "%s %s", option->key, why.message);
}

static bool add_option(struct sensor_config *sensor, const char *key, const char *value,
                       struct error *err)
{
    for (size_t i = 0; i < sensor->option_count; i++) {
        if (strcmp(sensor->options[i].key, key) == 0) {
            return REFUSE(err, "%s is set twice for sensor %s", key, sensor->name);
        }
    }
    if (sensor->option_count == SENSOR_MAX_OPTIONS) {
        return REFUSE(err, "a sensor may have at most %d settings", SENSOR_MAX_OPTIONS);
    }
    sensor->options[sensor->option_count] = (struct sensor_option){ keep(key), keep(value) };
    return assign(sensor, &sensor->options[sensor->option_count++], err);
}

bool sensor_settings_take(void *context, const char *section, const char *key, const char *value,
                          bool is_known, struct error *err)
{
    struct sensor_configs *sensors = context;

    if (strncmp(section, HEADING, strlen(HEADING)) != 0) {
        return is_known || REFUSE(err, "there is no setting '%s'%s", key,
                                  text_is_listed(key, "driver port gain offset") || strchr(key, '.')
                                      ? " outside a section that begins [sensor NAME]"
                                      : "");
    }
    const char *name = section + strlen(HEADING);
    if (is_known) {
        return !find_sensor(sensors, name) || !text_is_listed(key, SETTINGS_OF_MAIN_SENSOR) ||
               REFUSE(err, "%s does not belong in [%s]: use driver, port, gain and offset there",
                      key, section);
    }
    return (find_sensor(sensors, name) || add_sensor(sensors, name, err)) &&
           add_option(find_sensor(sensors, name), key, value, err);
}

static bool put_first(struct sensor_configs *sensors, const struct sensor_config *main,
                      struct error *err)
{
    if (find_sensor(sensors, main->name)) {
        return REFUSE(err, "[sensor %s] needs another name while sensor or instrument is set",
                      main->name);
    }
    if (!check_room(sensors, err)) {
        return false;
    }
    memmove(sensors->items + 1, sensors->items, sensors->count++ * sizeof *main);
    sensors->items[0] = *main;
    return true;
}

/* A Modbus port has the same device as the same name with "serial:". */
static bool have_same_device(const char *port, const char *other)
{
    struct modbus_port parsed[2];
    struct error err;

    return strcmp(port, other) == 0 || (modbus_port_parse(port, &parsed[0], &err) &&
                                        modbus_port_parse(other, &parsed[1], &err) &&
                                        strcmp(parsed[0].device, parsed[1].device) == 0);
}

static bool check_sharing(const struct sensor_config *sensor, const struct sensor_config *other,
                          struct error *err)
{
    return !sensor->port || !other->port || !have_same_device(sensor->port, other->port) ||
           (modbus_port_is_named(sensor->port) && strcmp(sensor->port, other->port) == 0) ||
           REFUSE(err,
                  "sensors %s and %s use one device, which only Modbus sensors with the very same "
                  "port setting can do",
                  other->name, sensor->name);
}

bool sensor_settings_finish(struct sensor_configs *sensors, const struct sensor_config *main,
                            struct error *err)
{
    bool has_main = main->driver || main->port;
    bool is_calibrated = main->calibration.gain != 1 || main->calibration.offset != 0;

    for (size_t i = 0; i < sensors->count; i++) {
        if (!sensors->items[i].driver) {
            return REFUSE(err, "[sensor %s] needs a driver", sensors->items[i].name);
        }
    }
    if (is_calibrated && !has_main && sensors->count > 0) {
        return REFUSE(err,
                      "sensor-gain and sensor-offset do not apply to [sensor %s]: set gain and "
                      "offset in that section",
                      sensors->items[0].name);
    }
    bool ok = !has_main || put_first(sensors, main, err);
    for (size_t i = 0; ok && i < sensors->count; i++) {
        const struct sensor_config *sensor = &sensors->items[i];
        size_t length = strlen(sensors->drivers);
        for (size_t earlier = 0; ok && earlier < i; earlier++) {
            ok = check_sharing(sensor, &sensors->items[earlier], err);
        }
        if (sensor->driver) {
            snprintf(sensors->drivers + length, sizeof sensors->drivers - length, "%s%s",
                     length ? " " : "", sensor->driver);
        }
    }
    return ok;
}

const char *sensor_settings_find(const struct sensor_config *sensor, const char *magnitude,
                                 const char *name)
{
    size_t length = strlen(magnitude);

    for (size_t i = 0; i < sensor->option_count; i++) {
        const char *key = sensor->options[i].key;
        if (strncmp(key, magnitude, length) == 0 && key[length] == '.' &&
            strcmp(key + length + 1, name) == 0) {
            return sensor->options[i].value;
        }
    }
    return NULL;
}
