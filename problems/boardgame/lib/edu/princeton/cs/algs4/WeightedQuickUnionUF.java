package edu.princeton.cs.algs4;

/**
 * A stand-in for the algs4 class that the course's template imports, written for this project.
 * It takes the same 8 bytes an element and picks the same roots, since hand-ins depend on both.
 * A real algs4.jar in lib/ takes its place.
 */
public class WeightedQuickUnionUF {
    private final int[] parent;
    /** At a root: how many elements are under it. Leaving the root out saves filling the array. */
    private final int[] descendants;
    private int sets;

    /** Makes the elements 0 to n - 1, each in a set of its own. */
    public WeightedQuickUnionUF(int n) {
        parent = new int[n];
        descendants = new int[n];
        sets = n;
        for (int element = 0; element < n; element++) {
            parent[element] = element;
        }
    }

    /** Returns the number of sets. */
    public int count() {
        return sets;
    }

    /** Returns the root of the set that holds the element. */
    public int find(int element) {
        if (element < 0 || element >= parent.length) {
            throw new IllegalArgumentException(
                    "no element " + element + " in a union-find of size " + parent.length);
        }
        int root = element;
        while (parent[root] != root) {
            root = parent[root];
        }
        return root;
    }

    /** Returns whether the two elements are in one set. */
    public boolean connected(int first, int second) {
        return find(first) == find(second);
    }

    /** Merges two sets. The larger one's root stays a root; on a tie, the first one's. */
    public void union(int first, int second) {
        int firstRoot = find(first);
        int secondRoot = find(second);
        if (firstRoot == secondRoot) {
            return;
        }
        boolean firstStays = descendants[firstRoot] >= descendants[secondRoot];
        int root = firstStays ? firstRoot : secondRoot;
        int child = firstStays ? secondRoot : firstRoot;
        parent[child] = root;
        descendants[root] += descendants[child] + 1;
        sets--;
    }
}
