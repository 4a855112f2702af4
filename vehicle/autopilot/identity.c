#include "vehicle/autopilot/identity.h"

#include <string.h>

#include "core/base/log.h"

enum { RETRY_MS = 1000, REFRESH_MS = 5000, UNANSWERED_UNTIL_IGNORED = 3 };

bool identity_hear(struct identity *identity, struct autopilot_link *link,
                   const struct mavlink_message *message)
{
    const struct mavlink_autopilot_version *version = &message->as.autopilot_version;
    const struct firmware before = identity->firmware;
    bool is_other_build = false;

    if (message->id == MAVLINK_HEARTBEAT) {
        identity->heartbeat = message->as.heartbeat;
        identity->signs = message->is_signed;
    } else if (message->id == MAVLINK_AUTOPILOT_VERSION) {
        is_other_build =
            memcmp(version->flight_custom_version, identity->version.flight_custom_version,
                   sizeof version->flight_custom_version) != 0;
        identity->version = *version;
        identity->unanswered_count = 0;
    } else {
        return false;
    }
    identity->firmware =
        identity->dialect->identify(&identity->heartbeat, identity->version.flight_sw_version);
    link_allow_commands(link, identity->firmware.support == FIRMWARE_SUPPORTED);

    bool has_other_name = strcmp(before.name, identity->firmware.name) != 0;
    if (has_other_name && identity->firmware.support == FIRMWARE_REFUSED) {
        log_warning("the autopilot is %s, and only %s is supported", identity->firmware.name,
                    identity->dialect->supported_firmware);
    } else if (has_other_name && identity->firmware.support == FIRMWARE_SUPPORTED) {
        log_info("the autopilot is %s", identity->firmware.name);
    }
    return has_other_name || is_other_build;
}

void identity_tend(struct identity *identity, struct autopilot_link *link, bool is_armed)
{
    bool is_known = identity->firmware.support != FIRMWARE_UNKNOWN;

    if (link_is_heard(link) && link->now_ms >= identity->next_request_ms &&
        !(is_known && is_armed)) {
        identity->next_request_ms = link->now_ms + (is_known ? REFRESH_MS : RETRY_MS);
        identity->unanswered_count += identity->unanswered_count <= UNANSWERED_UNTIL_IGNORED;
        link_ask_for_version(link);
    }
}

bool identity_needs_signing(const struct identity *identity)
{
    return identity->signs && identity->unanswered_count > UNANSWERED_UNTIL_IGNORED;
}
