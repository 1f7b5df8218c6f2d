/* A tree that grows at its leaves, in which every node has a higher number than its parent, as in
 * a tree of dominators. Node 0 stands above the roots. Each node also has a shortcut upward, spaced
 * like the digits of a skew-binary number, so a query takes logarithmic time (Myers, "An
 * Applicative Random-Access Stack"). */
#ifndef SUPPORT_TREE_H
#define SUPPORT_TREE_H

#include "support/bits.h"

struct tree_node {
    uint32_t parent, shortcut, depth;
};

static inline void tree_attach(struct tree_node *tree, uint32_t node, uint32_t parent)
{
    const struct tree_node *near = &tree[parent], *far = &tree[near->shortcut];
    bool is_even = near->depth - far->depth == far->depth - tree[far->shortcut].depth;
    tree[node] = (struct tree_node){parent, is_even ? far->shortcut : parent, near->depth + 1};
}

/* The highest ancestor of `node`, itself included, whose number is `limit` or more. */
static inline uint32_t tree_highest_from(const struct tree_node *tree, uint32_t node,
                                         uint32_t limit)
{
    while (tree[node].parent >= limit)
        node = tree[node].shortcut >= limit ? tree[node].shortcut : tree[node].parent;
    return node;
}

/* A node counts as its own ancestor. `ancestor` is not 0. */
static inline bool tree_is_ancestor(const struct tree_node *tree, uint32_t ancestor, uint32_t node)
{
    return tree_highest_from(tree, node, ancestor) == ancestor;
}

static inline uint32_t tree_common_ancestor(const struct tree_node *tree, uint32_t a, uint32_t b)
{
    while (a != b) {
        uint32_t earlier = min_u32(a, b);
        b = tree[tree_highest_from(tree, max_u32(a, b), earlier + 1)].parent;
        a = earlier;
    }
    return a;
}

#endif
