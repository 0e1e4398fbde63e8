"""Makes the tables and one user when it is imported."""

import os

from django.contrib.auth.models import User
from django.core.management import call_command

call_command("migrate", run_syncdb=True)
User.objects.create_user("ana", password=os.environ["PASSWORD"])
