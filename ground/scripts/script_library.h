/* The ground's copy in memory of the scripts that the vehicles should have: the shipped scripts,
 * and over them the scripts in the data folder. The store's thread reads the files. */
#pragma once

#include "core/script/catalog.h"
#include "core/script/script_set.h"
#include "ground/record/store.h"

/* Nothing in an edition changes once it has been made. */
struct script_edition {
    json_t *shipped; /* These three are script sets. */
    json_t *saved;
    json_t *set;
    struct script_hash hash;
    json_t *catalog; /* What a vehicle may ask for, and the listing of each script's bundle. */
};

struct script_library {
    const struct fleet_state *fleet;
    struct store *store;

    struct script_edition current;
    json_t *known; /* A catalog of the recent editions, and of the texts that vehicles have sent. */
    bool is_review_waiting;
};

/* Has the files read again. Any task that is added to the store after this call finishes with the
 * library as the files are now, or later. */
void script_library_review(struct script_library *library);
void script_library_release(struct script_library *library);

/* The label of the current edition, as a vehicle's status gives it. */
uint32_t script_library_label(const struct script_library *library);

/* Whether a vehicle that holds the edition with this label has the current text of these protocols,
 * of the sensor drivers, and of their libraries. `protocols` has names separated by spaces. */
bool script_library_is_enough(const struct script_library *library, uint32_t label,
                              const char *protocols);
