#include "core/script/protocol_fallback.h"

static void replace(json_t **kept, json_t *bundle)
{
    json_incref(bundle);
    json_decref(*kept);
    *kept = bundle;
}

void protocol_fallback_open(struct protocol_fallback *fallback,
                            const struct script_folders *folders, const char *sensor)
{
    *fallback = (struct protocol_fallback){ 0 };
    protocol_files_read(&fallback->current, folders, sensor);
    protocol_files_read(&fallback->shipped, &(struct script_folders){ .shipped = folders->shipped },
                        sensor);
}

void protocol_fallback_release(struct protocol_fallback *fallback)
{
    protocol_files_release(&fallback->current);
    protocol_files_release(&fallback->shipped);
    for (size_t kind = 0; kind < ORDER_KIND_COUNT; kind++) {
        replace(&fallback->proven[kind], NULL);
        replace(&fallback->faulty[kind], NULL);
    }
}

/* A failing disk must not take away the scripts that stop and land the vehicle. */
void protocol_fallback_update(struct protocol_fallback *fallback,
                              const struct protocol_files *files)
{
    for (size_t kind = 0; kind < ORDER_KIND_COUNT; kind++) {
        bool is_disk_failing = !files->choices[kind] && files->errors[kind].kind == ERROR_INTERNAL;
        if (!is_disk_failing || (kind != ORDER_WAIT && kind != ORDER_LAND)) {
            replace(&fallback->current.choices[kind], files->choices[kind]);
            fallback->current.errors[kind] = files->errors[kind];
        }
    }
}

static json_t *choice_in(const struct protocol_files *files, enum order_kind kind,
                         struct error *err)
{
    if (!files->choices[kind]) {
        *err = files->errors[kind];
    }
    return json_copy(files->choices[kind]);
}

static json_t *fall_back(const struct protocol_fallback *fallback, enum order_kind kind,
                         struct error *err)
{
    if (fallback->proven[kind]) {
        return json_incref(fallback->proven[kind]);
    }
    json_t *choice = choice_in(&fallback->shipped, kind, err);
    /* A user's own sensor has no shipped driver, so the user's driver is kept. */
    json_object_update_missing(choice, fallback->current.choices[kind]);
    return choice;
}

json_t *protocol_fallback_choose(const struct protocol_fallback *fallback, enum order_kind kind,
                                 struct error *err)
{
    json_t *choice = choice_in(&fallback->current, kind, err);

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
