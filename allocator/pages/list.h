// Doubly linked lists of records that have `next` and `previous` members.
#pragma once

namespace stockade {

template <class Node>
void push_front(Node*& head, Node& node) {
  node.previous = nullptr;
  node.next = head;
  if (head != nullptr) head->previous = &node;
  head = &node;
}

template <class Node>
void remove_from(Node*& head, Node& node) {
  (node.previous != nullptr ? node.previous->next : head) = node.next;
  if (node.next != nullptr) node.next->previous = node.previous;
}

}  // namespace stockade
