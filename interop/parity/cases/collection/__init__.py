"""What controllers do after a deletion: garbage collection and the emptying of namespaces.

Only states that last are recorded. The reference server runs its controllers for these.
"""
