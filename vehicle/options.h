/* The vehicle's flags, which are also the settings in its data folder's file. */
#pragma once

#include "vehicle/vehicle.h"

#define CONTROLLERS_FILE "controllers.txt"
#define TELEOP_OFF "off"

struct vehicle_options {
    struct vehicle_config config; /* as far as options give it */
    const char *data;
    const char *lua;
    const char *key;
    const char *sky;
    const char *clock;
    const char *radio;
    const char *autopilot;
    const char *instrument;
    const char *name;
    const char *teleop;
    const char *controllers;
    bool is_keyless;
    int64_t blackbox_mb;
    int64_t wait_s; /* for a check */
    char usual_autopilot[16];
    char usual_name[16];
};

/* Exits on a wrong call. */
void vehicle_options_parse(struct vehicle_options *options, int argc, char **argv);
