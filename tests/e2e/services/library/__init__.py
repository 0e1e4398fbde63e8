"""A small app on Django REST Framework, with its usual three ways to sign in and a file field."""
