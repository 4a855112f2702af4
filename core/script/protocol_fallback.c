#include "core/script/protocol_fallback.h"

static void replace(json_t **kept, json_t *bundle)
{
    json_incref(bundle);
    json_decref(*kept);
    *kept = bundle;
}

void protocol_fallback_release(struct protocol_fallback *fallback)
{
    for (size_t kind = 0; kind < ORDER_KIND_COUNT; kind++) {
        replace(&fallback->proven[kind], NULL);
        replace(&fallback->faulty[kind], NULL);
    }
}

/* A missing driver is not an error here. The protocol gets the error if it uses the sensor. */
json_t *protocol_fallback_read(const struct protocol_fallback *fallback, const char *protocol,
                               bool has_driver, struct error *err)
{
    const struct script_folders *folders = &fallback->folders;
    json_t *driver = has_driver && fallback->sensor
                         ? bundle_read(folders, SCRIPT_SENSORS, fallback->sensor, err)
                         : NULL;

    return json_pack("{s:o*, s:o}", "driver", driver, "protocol",
                     bundle_read(folders, SCRIPT_PROTOCOLS, protocol, err));
}

static json_t *read_for_order(const struct protocol_fallback *fallback, enum order_kind kind,
                              struct error *err)
{
    return protocol_fallback_read(fallback, order_kind_name(kind),
                                  kind == ORDER_MEASURE || kind == ORDER_MANUAL, err);
}

static json_t *fall_back(const struct protocol_fallback *fallback, enum order_kind kind,
                         struct error *err)
{
    const struct protocol_fallback shipped = { { .shipped = fallback->folders.shipped },
                                               .sensor = fallback->sensor };

    if (fallback->proven[kind]) {
        return json_incref(fallback->proven[kind]);
    }
    json_t *choice = read_for_order(&shipped, kind, err);
    /* A user's own sensor has no shipped driver, so the user's driver is kept. */
    json_object_update_missing_new(choice, read_for_order(fallback, kind, &(struct error){ 0 }));
    return choice;
}

json_t *protocol_fallback_choose(const struct protocol_fallback *fallback, enum order_kind kind,
                                 struct error *err)
{
    json_t *choice = read_for_order(fallback, kind, err);

    if (!json_equal(choice ? choice : json_null(), fallback->faulty[kind])) {
        return choice;
    }
    json_decref(choice);
    return fall_back(fallback, kind, err);
}

json_t *protocol_fallback_bundle(json_t *choice)
{
    json_t *bundle = json_copy(json_object_get(choice, "protocol"));

    json_object_update_missing(bundle, json_object_get(choice, "driver"));
    return bundle;
}

void protocol_fallback_note_success(struct protocol_fallback *fallback, enum order_kind kind,
                                    json_t *choice)
{
    replace(&fallback->proven[kind], choice);
}

/* If the shipped scripts fail too, the scripts are not the cause, so the user's scripts get another
 * chance. */
bool protocol_fallback_note_failure(struct protocol_fallback *fallback, enum order_kind kind,
                                    json_t *choice)
{
    struct error err;

    if (json_equal(fallback->proven[kind], choice)) {
        replace(&fallback->proven[kind], NULL);
    }
    json_t *substitute = fall_back(fallback, kind, &err);
    bool is_blamed = substitute && !json_equal(substitute, choice);

    replace(&fallback->faulty[kind], NULL);
    if (is_blamed) {
        replace(&fallback->faulty[kind], choice ? choice : json_null());
    }
    json_decref(substitute);
    return is_blamed;
}

uint32_t protocol_fallback_hash(const struct protocol_fallback *fallback)
{
    uint32_t hash = 0;
    struct error err;

    for (enum order_kind kind = 0; kind < (enum order_kind)ORDER_KIND_COUNT; kind++) {
        json_t *choice = protocol_fallback_choose(fallback, kind, &err);
        hash = bundle_hash(hash, json_object_get(choice, "protocol"));
        json_decref(choice);
    }
    return hash;
}
