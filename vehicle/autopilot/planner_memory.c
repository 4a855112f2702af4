#include "vehicle/autopilot/planner_memory.h"

void planner_memory_note_zones(struct planner_memory *memory, const struct dialect *dialect,
                               const struct zones *zones, double height_m)
{
    size_t turns = 0;

    FOR_EACH_ZONE (zone, zones) {
        turns += zone_reaches(zone, height_m) ? zone_turns(zone) : 0;
    }
    memory->needed_bytes = dialect->planner_bytes(turns);
}

void planner_memory_hear(struct planner_memory *memory, const struct mavlink_meminfo *report)
{
    if (report->freemem32 > memory->free_bytes) {
        memory->free_bytes = report->freemem32;
    }
}

bool planner_memory_is_enough(const struct planner_memory *memory)
{
    return memory->free_bytes >= memory->needed_bytes;
}
