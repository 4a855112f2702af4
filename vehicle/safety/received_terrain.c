#include "vehicle/safety/received_terrain.h"

#include <sodium.h>
#include <stdlib.h>

#include "core/base/json.h"
#include "core/base/log.h"
#include "core/flight/heights.h"

enum { RETRY_MS = 2000, BASE64 = sodium_base64_VARIANT_ORIGINAL };

/* The saved text is {"hash", "lift", "copy": base64, "restoring", "fence" if noted}. */
static void prepare_saving(void *context)
{
    struct received_terrain *received = context;
    const struct terrain_copy *copy = &received->copy;
    char text[sodium_base64_ENCODED_LEN(TERRAIN_COPY_MAX_BYTES, BASE64)];

    sodium_bin2base64(text, sizeof text, copy->bytes, copy->length, BASE64);

    json_t *file = json_pack("{s:I, s:i, s:s, s:b}", "hash", (json_int_t)copy->hash, "lift",
                             received->config->limits.lift_m, "copy", text, "restoring",
                             received->is_restoring);

    if (!isnan(received->own_fence_m)) {
        json_object_set_new(file, "fence", json_real(received->own_fence_m));
    }
    received->being_saved = json_to_text(file);
    received->is_unsaved = false;
    json_decref(file);
}

static void save(void *context)
{
    struct received_terrain *received = context;
    const struct text_store *store = &received->config->terrain_store;

    received->was_saved = store->save(store->context, received->being_saved);
}

static void finish_saving(void *context)
{
    struct received_terrain *received = context;

    free(received->being_saved);
    received->being_saved = NULL;
    received->is_unsaved |= !received->was_saved;
}

static void set_limits(struct received_terrain *received, struct mesh_terrain terrain)
{
    struct flight_limits *limits = &received->config->limits;

    limits->has_terrain = terrain.hash != 0;
    limits->lift_m = terrain.lift_m;
    if (received->copy.hash) {
        limits->ground_clearance_m = received->copy.ground_clearance_m;
    }
}

static void restore(struct received_terrain *received, const char *saved)
{
    json_t *file = json_loads(saved, 0, NULL);
    uint8_t bytes[TERRAIN_COPY_MAX_BYTES];
    json_int_t hash = 0;
    json_int_t lift_m = 0;
    int is_restoring = true;
    const char *text = NULL;
    size_t length = 0;
    bool is_whole =
        json_unpack(file, "{s:I, s:I, s:s%, s:b, s?F}", "hash", &hash, "lift", &lift_m, "copy",
                    &text, &length, "restoring", &is_restoring, "fence",
                    &received->own_fence_m) == 0 &&
        lift_m >= -FLEET_GREATEST_LIFT_M && lift_m <= FLEET_GREATEST_LIFT_M &&
        sodium_base642bin(bytes, sizeof bytes, text, length, NULL, &length, NULL, BASE64) == 0 &&
        (!hash || terrain_copy_unpack(&received->copy, (uint32_t)hash, bytes, length));

    if (is_whole) {
        set_limits(received, (struct mesh_terrain){ received->copy.hash, (int32_t)lift_m });
    } else {
        log_warning("the saved copy of the terrain is damaged, and is fetched again");
    }
    received->is_restoring = is_restoring || !is_whole;
    json_decref(file);
}

void received_terrain_open(struct received_terrain *received, struct vehicle_config *config,
                           struct autopilot *autopilot)
{
    *received = (struct received_terrain){ config, .autopilot = autopilot, .own_fence_m = NAN };
    config->terrain = &received->copy.heights;
    set_limits(received, (struct mesh_terrain){ 0 });
    repeated_job_init(&received->saving, config->terrain_store.runner,
                      (struct repeated_job_steps){ prepare_saving, save, finish_saving, received });
    if (config->terrain_store.saved && *config->terrain_store.saved) {
        restore(received, config->terrain_store.saved);
    }
}

void received_terrain_release(struct received_terrain *received)
{
    terrain_copy_free(&received->copy);
    terrain_copy_free(&received->arrived);
    download_text_drop(&received->download);
    free(received->being_saved);
}

void received_terrain_hear_beacon(struct received_terrain *received,
                                  const struct mesh_beacon *beacon)
{
    if (beacon->terrain.hash != received->announced.hash) {
        download_text_drop(&received->download);
        terrain_copy_free(&received->arrived);
    }
    received->announced = beacon->terrain;
    received->has_heard_beacon = true;
}

static bool lacks_copy(const struct received_terrain *received)
{
    uint32_t hash = received->announced.hash;

    return hash && hash != received->copy.hash && hash != received->arrived.hash;
}

void received_terrain_hear_part(struct received_terrain *received,
                                const struct mesh_script_part *part)
{
    struct download_text *download = &received->download;

    if (lacks_copy(received) && part->label == received->announced.hash &&
        download_text_add(download, part)) {
        terrain_copy_unpack(&received->arrived, part->label, (const uint8_t *)download->bytes,
                            download->length);
        download_text_drop(download);
    }
}

struct mesh_script_request received_terrain_request(const struct received_terrain *received)
{
    return lacks_copy(received)
               ? download_text_request(&received->download, received->announced.hash)
               : (struct mesh_script_request){ 0 };
}

struct mesh_terrain received_terrain_in_force(const struct received_terrain *received)
{
    return (struct mesh_terrain){ received->copy.hash, received->config->limits.lift_m };
}

static bool is_current(const struct received_terrain *received)
{
    const struct flight_limits *limits = &received->config->limits;
    const struct mesh_terrain *announced = &received->announced;

    return !received->has_heard_beacon ||
           (received->copy.hash == announced->hash && limits->lift_m == announced->lift_m &&
            limits->has_terrain == (announced->hash != 0));
}

bool received_terrain_allows_take_off(const struct received_terrain *received)
{
    return is_current(received) && !received->is_unsaved && repeated_job_is_done(&received->saving);
}

static void adopt(struct received_terrain *received)
{
    const struct mesh_terrain *announced = &received->announced;

    if (received->copy.hash != announced->hash) {
        terrain_copy_free(&received->copy);
        received->copy = received->arrived;
        received->arrived = (struct terrain_copy){ 0 };
    }
    set_limits(received, *announced);
    received->is_restoring = !announced->hash;
    received->is_unsaved = received->config->terrain_store.save != NULL;
    received->retry_ms = 0;
    log_info("the site %s, and this vehicle cruises at %.0f m",
             announced->hash ? "has terrain" : "has no terrain",
             config_cruise_height_m(received->config));
}

/* The ground changes nothing while a vehicle flies. So a program that has restarted in the air, and
 * has lost its record, takes the lift at once. It has no data until the copy has arrived. */
static bool adopt_if_due(struct received_terrain *received, bool is_landed)
{
    bool has_lost_record = !received->has_landed && !received->copy.hash;
    bool is_due = lacks_copy(received) ? has_lost_record && !received->config->limits.has_terrain
                                       : is_landed || has_lost_record;

    if (is_current(received) || !is_due) {
        return false;
    }
    adopt(received);
    return true;
}

/* The user's ceiling is noted before the lift first raises it. A strict ceiling is never raised, so
 * any change to it or from it is the user's too. */
static void note_own_fence(struct received_terrain *received)
{
    double strict_m = received->autopilot->parameters.facts.heights.strict_m;
    double fence_m = autopilot_fence_ceiling_m(received->autopilot);
    double own_m = received->own_fence_m;
    bool is_strict = (fence_m > 0 && fence_m <= strict_m) || (own_m > 0 && own_m <= strict_m);

    if (!isnan(fence_m) && fence_m != own_m && (isnan(own_m) || is_strict)) {
        received->own_fence_m = fence_m;
        received->is_unsaved = received->config->terrain_store.save != NULL;
    }
}

static void tend_autopilot(struct received_terrain *received, bool is_landed)
{
    const struct vehicle_config *config = received->config;
    struct autopilot *autopilot = received->autopilot;
    struct parameter_lift lift = { 0 };

    if ((config->limits.has_terrain || received->is_restoring) && is_landed) {
        note_own_fence(received);
        /* The lift decides how many vehicles have an RTL height. */
        autopilot_choose_failsafes(autopilot, !heights_has_return(&config->limits, config->id));
    }
    /* A saved lift may be another site's, so it is not followed until the ground has confirmed it.
     */
    if (!isnan(received->own_fence_m) && received->has_heard_beacon &&
        received_terrain_allows_take_off(received)) {
        lift = (struct parameter_lift){ true, received->is_restoring, received->own_fence_m };
    }
    autopilot_set_heights(autopilot, config, lift);
    if (lift.is_ending && is_landed && parameters_are_safe(&autopilot->parameters)) {
        received->is_restoring = false;
        received->own_fence_m = NAN;
        received->is_unsaved = config->terrain_store.save != NULL;
    }
}

bool received_terrain_tend(struct received_terrain *received, int64_t now_ms)
{
    const struct autopilot *autopilot = received->autopilot;
    bool is_landed = autopilot_is_landed(autopilot) && link_is_heard(&autopilot->link);

    received->has_landed |= is_landed;

    /* The pending request may be to arm. */
    bool has_changed =
        adopt_if_due(received, is_landed && !autopilot_has_pending_request(autopilot));

    tend_autopilot(received, is_landed);
    if (received->is_unsaved && now_ms >= received->retry_ms &&
        repeated_job_is_done(&received->saving)) {
        received->retry_ms = now_ms + RETRY_MS;
        repeated_job_request(&received->saving);
    }
    return has_changed;
}
