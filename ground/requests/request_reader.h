/* Reads the JSON of a mission request, and checks it against the fleet and the settings. */
#pragma once

#include "core/base/json.h"
#include "core/mission/request.h"
#include "ground/airspace/separation.h"
#include "ground/requests/request_places.h"

enum { REQUEST_READER_HASH_BYTES = 33 };

/* The fields that need the site or the protocol before they can be checked. */
struct request_fields {
    struct places_json places;
    const char *protocol;
    json_t *params; /* An object, or NULL. */
    bool is_dry_run;
    json_t *routes; /* Those whose profiles a dry run is to give, or NULL. */
};

/* Fails as "unknown_policy" unless a mission could be flown with the policy. */
bool request_reader_check_policy(const struct ground_config *config,
                                 const struct separation *separation, const char *policy,
                                 struct error *err);

/* Fills in the request, apart from its points and its protocol's part. The request and `rest`
 * borrow from the body. */
bool request_reader_read(const struct fleet_state *fleet, const struct separation *separation,
                         json_t *body, struct mission_request *request, struct request_fields *rest,
                         struct error *err);

/* The hash depends on what the body says, and not on how its JSON is laid out. */
void request_reader_hash(const json_t *body, char hash[REQUEST_READER_HASH_BYTES]);
