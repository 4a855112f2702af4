#include "core/site/files/mission_item.h"

#include "core/base/memory.h"
#include "core/mavlink/values.h"

/* Ranges of MAV_CMD numbers. The ranges without a description are waypoints. */
static const struct {
    int first;
    int last;
    const char *what;
} COMMANDS[] = {
    { 16, 17, NULL },
    { 19, 19, NULL },
    { 82, 82, NULL },
    { 20, 20, "a return to launch" },
    { 21, 21, "a landing" },
    { 22, 22, "a take-off" },
    { 84, 84, "a take-off" },
    { 85, 85, "a landing" },
    { 195, 206, "for the camera" },
    { 530, 532, "for the camera" },
    { 2000, 2501, "for the camera" },
    { 5000, 5000, "a fence's return point" },
    { 5100, 5100, "a rally point" },
};

static const char *describe(double command)
{
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (command >= COMMANDS[i].first && command <= COMMANDS[i].last) {
            return COMMANDS[i].what;
        }
    }
    return "not a waypoint";
}

bool mission_item_add_to_site(struct site *site, const struct mission_item *item, struct error *err)
{
    enum { FRAME_TERRAIN = 10, FRAME_TERRAIN_INT = 11 };
    bool is_above_home = item->frame == MAV_FRAME_GLOBAL_RELATIVE_ALT ||
                         item->frame == MAV_FRAME_GLOBAL_RELATIVE_ALT_INT;
    bool is_above_sea = item->frame == MAV_FRAME_GLOBAL || item->frame == MAV_FRAME_GLOBAL_INT;
    bool is_above_ground = item->frame == FRAME_TERRAIN || item->frame == FRAME_TERRAIN_INT;
    const struct site_point point = { .place = item->place,
                                      .height_m = is_above_home ? item->z_m : 0,
                                      .line = item->line,
                                      .height_above_ground_m = is_above_ground ? item->z_m : 0 };

    if (describe(item->command)) {
        site_skip(site, item->line, "it is %s (command %g)", describe(item->command),
                  item->command);
        return true;
    }
    if (item->place.latitude_deg == 0 && item->place.longitude_deg == 0) {
        site_skip(site, item->line, "it has no coordinates");
        return true;
    }
    if (!is_above_home && !is_above_sea && !is_above_ground) {
        return SITE_FAIL(err, item->line, "its frame, %g, does not use latitude and longitude",
                         item->frame);
    }
    if (is_above_sea) {
        site_note(site, "altitudes above sea level are not used, so those points have no height");
    }
    return site_add_point(site, &point, err);
}
