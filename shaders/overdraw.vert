#version 460
// A vertex of every cluster on the list that the selector names.

#include "whole_vertex.glsl"

void main() {
    pull_whole_vertex(pass.selector);
}
