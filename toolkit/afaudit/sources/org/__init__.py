"""A live org, over Salesforce's REST APIs. Only reads are ever sent."""
