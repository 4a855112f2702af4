#include "core/formats/registry.h"

#include "core/base/fields.h"
#include "core/base/memory.h"

enum { MAX_URL_BYTES = 2000 };

const char *device_kind_name(enum device_kind kind)
{
    static const char *const names[] = { "drone", "sensor", "camera" };

    return names[kind];
}

struct device device_with_id(enum device_kind kind, int64_t id)
{
    return (struct device){ .kind = kind, .id = id, .place = SENSOR_NOT_FIXED };
}

static bool sensor_from_json(json_t *object, struct device *sensor, struct error *err)
{
    const struct field fields[] = {
        { "sensorId", .id = &sensor->id },
        { "name", .text = &sensor->name, .limit = FIELD_NAME_BYTES },
        SENSOR_PLACE_FIELDS(sensor->place),
        { "formerPlaces", .json = &sensor->place.former },
    };

    return fields_read(object, "sensor", fields, COUNT_OF(fields), err) &&
           sensor_place_finish_reading(&sensor->place, object, err);
}

bool device_from_json(json_t *object, struct device *device, struct error *err)
{
    if (device->kind == DEVICE_SENSOR) {
        return sensor_from_json(object, device, err);
    }
    const struct field fields[] = {
        { device->kind == DEVICE_DRONE ? "droneId" : "cameraId", .id = &device->id },
        { "name", .text = &device->name, .limit = FIELD_NAME_BYTES },
        { "streamUrl", .text = &device->stream_url, .limit = MAX_URL_BYTES },
    };
    size_t count = device->kind == DEVICE_CAMERA ? 3 : 2;

    return fields_read(object, device_kind_name(device->kind), fields, count, err);
}

bool task_from_json(json_t *object, struct task *task, struct error *err)
{
    const struct field fields[] = {
        { "taskId", .id = &task->id },
        { "missionId", .id = &task->mission_id },
        { "droneId", .id = &task->drone_id },
        { "sensorIds", .id = task->sensors.ids, .count = &task->sensors.count,
          .limit = TASK_MAX_DEVICES },
        { "cameraIds", .id = task->cameras.ids, .count = &task->cameras.count,
          .limit = TASK_MAX_DEVICES },
    };

    return fields_read(object, "task", fields, COUNT_OF(fields), err);
}

bool task_check_complete(const struct task *task, struct error *err)
{
    return (task->mission_id && (task->drone_id || task->sensors.count > 0)) ||
           FAIL(err, ERROR_INVALID, "missing_field", "a task needs a %s",
                task->mission_id ? "droneId, or sensorIds if its sensors are fixed" : "missionId");
}

bool mission_label_from_json(json_t *object, struct mission_label *label, struct error *err)
{
    const struct field fields[] = {
        { "missionId", .id = &label->id },
        { "name", .text = &label->name, .limit = FIELD_NAME_BYTES },
    };

    return fields_read(object, "mission that has no \"points\" to fly", fields, COUNT_OF(fields),
                       err);
}

bool registry_check_same_id(int64_t id, int64_t id_in_body, struct error *err)
{
    return id == id_in_body ||
           FAIL(err, ERROR_INVALID, "bad_id", "an entry's id cannot be changed");
}
