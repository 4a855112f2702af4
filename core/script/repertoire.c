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

static json_t *fall_back(const struct repertoire *repertoire, enum order_kind kind,
                         struct error *err)
{
    const struct script_folders shipped = { .shipped = repertoire->folders.shipped };

    return repertoire->proven[kind]
               ? json_incref(repertoire->proven[kind])
               : bundle_read(&shipped, SCRIPT_PROTOCOLS, order_kind_name(kind), err);
}

json_t *repertoire_choose(const struct repertoire *repertoire, enum order_kind kind,
                          struct error *err)
{
    json_t *bundle =
        bundle_read(&repertoire->folders, SCRIPT_PROTOCOLS, order_kind_name(kind), err);

    if (!json_equal(bundle ? bundle : json_null(), repertoire->faulty[kind])) {
        return bundle;
    }
    json_decref(bundle);
    return fall_back(repertoire, kind, err);
}

void repertoire_trust(struct repertoire *repertoire, enum order_kind kind, json_t *bundle)
{
    replace(&repertoire->proven[kind], bundle);
}

/* If the fallback fails too, the trouble is not the script, and the user's gets another chance. */
bool repertoire_blame(struct repertoire *repertoire, enum order_kind kind, json_t *bundle)
{
    struct error err;
    json_t *fallback = fall_back(repertoire, kind, &err);
    bool is_blamed = fallback && !json_equal(fallback, bundle);

    replace(&repertoire->faulty[kind], NULL);
    if (is_blamed) {
        replace(&repertoire->faulty[kind], bundle ? bundle : json_null());
    }
    json_decref(fallback);
    return is_blamed;
}

uint32_t repertoire_hash(const struct repertoire *repertoire)
{
    uint32_t hash = 0;
    struct error err;

    for (enum order_kind kind = 0; kind <= ORDER_WAIT; kind++) {
        json_t *bundle = repertoire_choose(repertoire, kind, &err);
        hash = bundle_hash(hash, bundle);
        json_decref(bundle);
    }
    return hash;
}
