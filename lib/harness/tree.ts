/** Walks a session whose records form a tree, as Pi's and Claude's do. */

export interface TreeNode {
  id: string;
  parent: string | null;
}

export class Cycle extends Error {}

/** Nodes by id, pulled from the end of a file only as far as a question needs. */
export class Tree<Node extends TreeNode> {
  /** The nodes pulled so far, newest first. A repeated id means its last record. */
  readonly nodes: Map<string, Node> = new Map();
  #older: Iterator<Node>;

  constructor(newestFirst: Iterator<Node>) {
    this.#older = newestFirst;
  }

  /** The next older node, or undefined at the start of the file. */
  pull(): Node | undefined {
    const { done, value } = this.#older.next();
    if (done) return undefined;
    if (!this.nodes.has(value.id)) this.nodes.set(value.id, value);
    return value;
  }

  find(id: string): Node | undefined {
    while (!this.nodes.has(id)) {
      if (!this.pull()) break;
    }
    return this.nodes.get(id);
  }

  /** From `leaf` to the root, or to a parent that is missing. */
  *branch(leaf: Node | undefined): Generator<Node> {
    let node = leaf;
    for (let steps = 1; node; steps++) {
      if (steps > this.nodes.size) throw new Cycle();
      yield node;
      node = node.parent === null ? undefined : this.find(node.parent);
    }
  }
}
