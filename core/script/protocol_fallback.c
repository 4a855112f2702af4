#include "core/script/protocol_fallback.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

#define PROTOCOLS_WITHOUT_SENSORS "wait land bid"

void protocol_fallback_open(struct protocol_fallback *fallback, json_t *shipped,
                            const char *drivers)
{
    *fallback = (struct protocol_fallback){
        .drivers = drivers ? drivers : "",
        .current = json_incref(shipped),
        .shipped = json_incref(shipped),
        .proven = json_object(),
        .faulty = json_object(),
    };
}

void protocol_fallback_release(struct protocol_fallback *fallback)
{
    json_decref(fallback->current);
    json_decref(fallback->shipped);
    json_decref(fallback->proven);
    json_decref(fallback->faulty);
    *fallback = (struct protocol_fallback){ 0 };
}

void protocol_fallback_update(struct protocol_fallback *fallback, json_t *current)
{
    json_incref(current);
    json_decref(fallback->current);
    fallback->current = current;
}

static json_t *bundle_named(const json_t *set, const char *kind, const char *name, size_t length)
{
    char *path = text_format("%s/%.*s.lua", kind, (int)length, name);
    json_t *bundle = bundle_from_set(set, path);

    free(path);
    return bundle;
}

/* A user's own sensor has no shipped driver, so the user's driver is kept. A missing driver is not
 * an error here. The protocol gets the error if it uses the sensor. */
static json_t *drivers_in(const struct protocol_fallback *fallback, const json_t *set)
{
    json_t *drivers = json_object();

    for (const char *name = fallback->drivers; *name; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        json_t *driver = bundle_named(set, SCRIPT_SENSORS, name, length);
        driver = driver ? driver : bundle_named(fallback->current, SCRIPT_SENSORS, name, length);
        json_object_update_missing(drivers, driver);
        json_decref(driver);
        name += length;
    }
    return drivers;
}

static json_t *choice_in(const struct protocol_fallback *fallback, const json_t *set,
                         const char *name)
{
    json_t *protocol = bundle_named(set, SCRIPT_PROTOCOLS, name, strlen(name));
    bool has_drivers = !text_is_listed(name, PROTOCOLS_WITHOUT_SENSORS);

    return protocol ? json_pack("{s:o, s:o*}", "protocol", protocol, "driver",
                                has_drivers ? drivers_in(fallback, set) : NULL)
                    : NULL;
}

static json_t *fall_back(const struct protocol_fallback *fallback, const char *name)
{
    json_t *proven = json_object_get(fallback->proven, name);

    return proven ? json_incref(proven) : choice_in(fallback, fallback->shipped, name);
}

static bool is_set_aside(const struct protocol_fallback *fallback, const char *name)
{
    const json_t *faulty = json_object_get(fallback->faulty, name);
    json_t *current = faulty ? choice_in(fallback, fallback->current, name) : NULL;
    bool is_faulty = json_equal(current, faulty);

    json_decref(current);
    return is_faulty;
}

bool protocol_fallback_is_any_in_use(const struct protocol_fallback *fallback)
{
    const char *name;
    json_t *choice;

    json_object_foreach (fallback->faulty, name, choice) {
        if (is_set_aside(fallback, name)) {
            return true;
        }
    }
    return false;
}

json_t *protocol_fallback_choose(const struct protocol_fallback *fallback, const char *name,
                                 struct error *err)
{
    json_t *choice = is_set_aside(fallback, name) ? fall_back(fallback, name)
                                                  : choice_in(fallback, fallback->current, name);

    if (!choice) {
        (void)FAIL(err, ERROR_NOT_FOUND, "unknown_script",
                   "the vehicle has no lua/" SCRIPT_PROTOCOLS "/%s.lua", name);
    }
    return choice;
}

json_t *protocol_fallback_drivers(const struct protocol_fallback *fallback)
{
    return drivers_in(fallback, fallback->current);
}

json_t *protocol_fallback_bundle(json_t *choice)
{
    json_t *bundle = json_copy(json_object_get(choice, "protocol"));

    json_object_update_missing(bundle, json_object_get(choice, "driver"));
    return bundle;
}

void protocol_fallback_note_success(struct protocol_fallback *fallback, const char *name,
                                    json_t *choice)
{
    json_object_set(fallback->proven, name, choice);
}

/* If the shipped scripts fail too, the scripts are not the cause, so the user's scripts get another
 * chance. */
bool protocol_fallback_note_failure(struct protocol_fallback *fallback, const char *name,
                                    json_t *choice)
{
    if (json_equal(json_object_get(fallback->proven, name), choice)) {
        json_object_del(fallback->proven, name);
    }
    json_t *substitute = fall_back(fallback, name);
    bool is_blamed = choice && substitute && !json_equal(substitute, choice);

    json_object_del(fallback->faulty, name);
    if (is_blamed) {
        json_object_set(fallback->faulty, name, choice);
    }
    json_decref(substitute);
    return is_blamed;
}
