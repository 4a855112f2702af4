/* Reads the [sensor NAME] sections of a vehicle's settings file. */
#pragma once

#include "vehicle/common/sensor_config.h"

/* A settings_sections function, whose context is a struct sensor_configs. It keeps its own copies
 * of the texts until the program ends. */
bool sensor_settings_take(void *context, const char *section, const char *key, const char *value,
                          bool is_known, struct error *err);

/* Puts `main` first, if it has a driver or a port, and checks the sensors against each other. */
bool sensor_settings_finish(struct sensor_configs *sensors, const struct sensor_config *main,
                            struct error *err);

/* Checks a port's name without opening it, for use as an option's `check`. */
bool sensor_settings_check_port(const char *name, struct error *err);

/* Returns the value of the option MAGNITUDE.NAME, or NULL. */
const char *sensor_settings_find(const struct sensor_config *sensor, const char *magnitude,
                                 const char *name);
