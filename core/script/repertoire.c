#include "core/script/repertoire.h"

static void replace(json_t **kept, json_t *bundle)
{
    json_incref(bundle);
    json_decref(*kept);
    *kept = bundle;
}

void repertoire_release(struct repertoire *repertoire)
{
    for (size_t kind = 0; kind < ORDER_KIND_COUNT; kind++) {
        replace(&repertoire->proven[kind], NULL);
        replace(&repertoire->faulty[kind], NULL);
    }
}

/* A driver that is missing is the protocol's to find, if it asks for one. */
json_t *repertoire_read(const struct repertoire *repertoire, const char *protocol, bool has_driver,
                        struct error *err)
{
    const struct script_folders *folders = &repertoire->folders;
    json_t *driver = has_driver && repertoire->sensor
                         ? bundle_read(folders, SCRIPT_SENSORS, repertoire->sensor, err)
                         : NULL;

    return json_pack("{s:o*, s:o}", "driver", driver, "protocol",
                     bundle_read(folders, SCRIPT_PROTOCOLS, protocol, err));
}

static json_t *read_for_order(const struct repertoire *repertoire, enum order_kind kind,
                              struct error *err)
{
    return repertoire_read(repertoire, order_kind_name(kind),
                           kind == ORDER_MEASURE || kind == ORDER_MANUAL, err);
}

static json_t *fall_back(const struct repertoire *repertoire, enum order_kind kind,
                         struct error *err)
{
    const struct repertoire shipped = { { .shipped = repertoire->folders.shipped },
                                        .sensor = repertoire->sensor };

    if (repertoire->proven[kind]) {
        return json_incref(repertoire->proven[kind]);
    }
    json_t *choice = read_for_order(&shipped, kind, err);
    /* The user's own instrument has no shipped driver. */
    json_object_update_missing_new(choice, read_for_order(repertoire, kind, &(struct error){ 0 }));
    return choice;
}

json_t *repertoire_choose(const struct repertoire *repertoire, enum order_kind kind,
                          struct error *err)
{
    json_t *choice = read_for_order(repertoire, kind, err);

    if (!json_equal(choice ? choice : json_null(), repertoire->faulty[kind])) {
        return choice;
    }
    json_decref(choice);
    return fall_back(repertoire, kind, err);
}

json_t *repertoire_bundle(json_t *choice)
{
    json_t *bundle = json_copy(json_object_get(choice, "protocol"));

    json_object_update_missing(bundle, json_object_get(choice, "driver"));
    return bundle;
}

void repertoire_trust(struct repertoire *repertoire, enum order_kind kind, json_t *choice)
{
    replace(&repertoire->proven[kind], choice);
}

/* If the shipped scripts fail too, they are not the trouble, and the user's get another chance. */
bool repertoire_blame(struct repertoire *repertoire, enum order_kind kind, json_t *choice)
{
    struct error err;

    if (json_equal(repertoire->proven[kind], choice)) {
        replace(&repertoire->proven[kind], NULL);
    }
    json_t *fallback = fall_back(repertoire, kind, &err);
    bool is_blamed = fallback && !json_equal(fallback, choice);

    replace(&repertoire->faulty[kind], NULL);
    if (is_blamed) {
        replace(&repertoire->faulty[kind], choice ? choice : json_null());
    }
    json_decref(fallback);
    return is_blamed;
}

uint32_t repertoire_hash(const struct repertoire *repertoire)
{
    uint32_t hash = 0;
    struct error err;

    for (enum order_kind kind = 0; kind < (enum order_kind)ORDER_KIND_COUNT; kind++) {
        json_t *choice = repertoire_choose(repertoire, kind, &err);
        hash = bundle_hash(hash, json_object_get(choice, "protocol"));
        json_decref(choice);
    }
    return hash;
}
