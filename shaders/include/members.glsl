// For passes that have an invocation for each member of each listed instance group.
#ifndef MEMBERS_GLSL
#define MEMBERS_GLSL

#include "lists.glsl"

struct Member {
    uint item; // its group's, or NONE
    uint index; // in `instances`
    uint bit; // among its group's members
    bool is_listed;
};

Member own_member() {
    uint item = list_item(LIST_INSTANCE_GROUPS + pass.phase, thread_index() / INSTANCE_GROUP_SIZE);
    uvec2 group = item == NONE ? uvec2(0) : items[item];
    uint nth = gl_LocalInvocationIndex % INSTANCE_GROUP_SIZE;
    return Member(item, group.x * INSTANCE_GROUP_SIZE + nth, 1 << nth, (group.y >> nth & 1) != 0);
}

#endif
