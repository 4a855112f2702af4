/* Reads the vehicle's options, from its flags and from the settings file in its data folder. */
#pragma once

#include "vehicle/vehicle.h"

#define CONTROLLERS_FILE "controllers.txt"
#define TELEOP_OFF "off"

struct vehicle_options {
    struct vehicle_config config; /* main.c fills in the parts that are not options */
    const char *data;
    const char *lua;
    const char *key;
    const char *sky;
    const char *clock;
    const char *radio;
    const char *autopilot;
    const char *name;
    const char *teleop;
    const char *controllers;
    bool is_keyless;
    int64_t blackbox_mb;
    int64_t wait_s; /* how long a preflight check may take */
    char default_autopilot[16];
    char default_name[16];
};

/* Prints the problem and exits if the options are wrong. */
void vehicle_options_parse(struct vehicle_options *options, int argc, char **argv);
