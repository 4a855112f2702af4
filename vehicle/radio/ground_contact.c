#include "vehicle/radio/ground_contact.h"

#include "core/flight/heights.h"

enum { LOST_AFTER_MS = 5000 };

void ground_contact_init(struct ground_contact *contact, const struct vehicle_config *config,
                         const struct vehicle_clock *clock)
{
    *contact = (struct ground_contact){ config, clock, .linked_ms = clock->now_ms };
}

/* A landed vehicle with another spacing keeps talking, so that the ground can name the fault. */
bool ground_contact_check_settings(struct ground_contact *contact, const struct mesh_beacon *beacon,
                                   bool is_armed)
{
    const struct vehicle_config *config = contact->config;

    contact->has_other_spacing =
        !heights_suit_spacing(&config->limits, config->id, beacon->layer_spacing_m);
    contact->has_other_settings = beacon->slot_count != config->mesh.schedule.slot_count ||
                                  beacon->slot_ms != config->mesh.schedule.slot_ms ||
                                  beacon->heights_code != heights_code(&config->limits) ||
                                  (contact->has_other_spacing && is_armed);
    return !contact->has_other_settings;
}

void ground_contact_note_heard(struct ground_contact *contact, bool has_current_zones)
{
    contact->was_heard = true;
    if (has_current_zones) {
        contact->linked_ms = contact->clock->now_ms;
    }
}

int64_t ground_contact_outage_ms(const struct ground_contact *contact)
{
    return contact->clock->now_ms - contact->linked_ms;
}

bool ground_contact_is_lost(const struct ground_contact *contact)
{
    return ground_contact_outage_ms(contact) >= LOST_AFTER_MS;
}
