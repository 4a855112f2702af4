/* The registry's entries, and how they are read from JSON. */
#pragma once

#include "core/base/json.h"

enum device_kind { DEVICE_DRONE, DEVICE_SENSOR, DEVICE_CAMERA };

struct device {
    enum device_kind kind;
    int64_t id;             /* 0 to have one picked */
    const char *name;       /* these two may be NULL */
    const char *stream_url; /* of a camera */
};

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
    bool is_by_hand;  /* one of our own vehicles flies it, under a driver */
};

/* "drone", and so on. */
const char *device_kind_name(enum device_kind kind);

/* Each sets the fields that the object has, and leaves the others. Text is borrowed from it. */
bool device_from_json(json_t *object, struct device *device, struct error *err);
bool task_from_json(json_t *object, struct task *task, struct error *err);
bool mission_label_from_json(json_t *object, struct mission_label *label, struct error *err);

/* For a change: the body may repeat the entry's id, but not give it another. */
bool registry_check_same_id(int64_t id, int64_t id_in_body, struct error *err);
