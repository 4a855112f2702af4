/* The registry's entries (drones, sensors, cameras, tasks and mission labels), and how they are
 * read from JSON. */
#pragma once

#include "core/base/json.h"
#include "core/formats/sensor_place.h"

enum device_kind { DEVICE_DRONE, DEVICE_SENSOR, DEVICE_CAMERA };

struct device {
    enum device_kind kind;
    int64_t id;                /* 0 to have an id assigned */
    const char *name;          /* may be NULL */
    const char *stream_url;    /* a camera's; may be NULL */
    struct sensor_place place; /* a sensor's */
};

/* Returns a device that has only its kind and id. */
struct device device_with_id(enum device_kind kind, int64_t id);

enum { TASK_MAX_DEVICES = 256 };

struct id_list {
    int64_t ids[TASK_MAX_DEVICES];
    size_t count;
};

struct task {
    int64_t id; /* 0 to have one picked */
    int64_t mission_id;
    int64_t drone_id;
    struct id_list sensors;
    struct id_list cameras;
};

struct mission_label {
    int64_t id;       /* 0 to have one picked */
    const char *name; /* may be NULL */
    bool is_manual;   /* one of our own vehicles flies it under manual control */
};

/* Returns "drone", "sensor" or "camera". */
const char *device_kind_name(enum device_kind kind);

/* Each function sets the fields that the object has, and leaves the other fields unchanged. Strings
 * and lists are borrowed from the object. */
bool device_from_json(json_t *object, struct device *device, struct error *err);
bool task_from_json(json_t *object, struct task *task, struct error *err);
bool mission_label_from_json(json_t *object, struct mission_label *label, struct error *err);

/* A task needs a mission, and a drone or a sensor. */
bool task_check_complete(const struct task *task, struct error *err);

/* For an update: the body may repeat the entry's id, but may not change it. */
bool registry_check_same_id(int64_t id, int64_t id_in_body, struct error *err);
