/* Chooses the script that plans an open mission, as core/script/choice.h describes, and keeps track
 * of the scripts that have failed in this mission. */
#pragma once

#include "core/mission/open_mission.h"
#include "core/script/choice.h"
#include "ground/assign/policy/plan.h"
#include "ground/record/journal.h"

struct policy_fallback {
    const struct fleet_state *fleet;
    struct store *store;
    struct journal *journal;
    const struct open_mission *mission;

    bool is_reading;
    bool is_ready;             /* A script has just been read, and has not been put in a request. */
    int64_t mission_id;        /* The mission that the rest is about. */
    json_t *chosen;            /* The bundle of the latest request. */
    enum script_source source; /* Where that bundle came from. */
    json_t *conditions;        /* The conditions of that request, for the mission's record. */
    json_t *recorded;          /* The bundle that was last stored as having planned the mission. */
    json_t *failed;            /* A list of the bundles that have failed. */
};

/* Returns true if a script has just been read for the open mission. Otherwise it has the store read
 * one, so call it again later. */
bool policy_fallback_prepare(struct policy_fallback *fallback);

/* Call this when the script that was read is not needed. A later request reads the files again. */
void policy_fallback_discard(struct policy_fallback *fallback);

/* Fills in the request's policy and bundle, once policy_fallback_prepare has returned true. They
 * stay valid until the store next finishes a job. */
void policy_fallback_choose(struct policy_fallback *fallback, struct plan_request *request);

/* The name of the policy that was chosen last. */
const char *policy_fallback_name(const struct policy_fallback *fallback);

/* Puts the chosen script on the mission's record, once it has given a vehicle work. */
void policy_fallback_note_success(struct policy_fallback *fallback);

/* Notes that the chosen script has failed. Returns whether there is another script to try. */
bool policy_fallback_note_failure(struct policy_fallback *fallback, const char *fault);

void policy_fallback_release(struct policy_fallback *fallback);
