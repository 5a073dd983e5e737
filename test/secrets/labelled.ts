// Model-labelled shapes of secrets, from tools' and issuers' documented formats. Values are made up at run time,
// so that no scanner takes this file for a leak: `§a36` is 36 letters and digits, and `§p` a person's password.

const lines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.replaceAll("↵", "\n").replaceAll("´", "`").replaceAll("¤", "$"));

const NAMED = lines(String.raw`
SECRET_KEY_BASE=§h64
STRIPE_KEY=§a28
DB_PASSWORD_PROD=§p
DB_PASSWORD=ab&§a12
password: ´§p´
**Password:** §p
API key: §a32
password     = "§p"
os.environ["API_KEY"] = "§a32"
Server=db;User Id=sa;Pwd=§p;
<server><username>ci</username><password>§p</password></server>
postgres://app:ab/§a12@db/app
CREATE USER app WITH PASSWORD '§p';
CREATE USER 'app'@'%' IDENTIFIED BY '§p';
export RAILS_MASTER_KEY=§h32
APP_KEY=base64:§b43=
$env:AZURE_CLIENT_SECRET = "§w34"
set PGPASSWORD=§p
setx OPENWEATHER_API_KEY §h32
ENV NPM_TOKEN §uuid
spring.datasource.password=§p
<add key="ApiKey" value="§a32" />
<property name="hibernate.connection.password" value="§p"/>
- name: DB_PASSWORD↵  value: §p
{"name": "SMTP_PASS", "value": "§p"}
define('AUTH_SALT', '§b64');
'password' => '§p',
const apiKey: string = "§a32";
apiToken := "§a40"
props.put("ssl.keystore.password", "§p");
dataSource.setPassword("§p");
machine api.example.com login ci password §p
DefaultEndpointsProtocol=https;AccountName=a;AccountKey=§b86==;EndpointSuffix=core.windows.net
Endpoint=sb://a.example/;SharedAccessKeyName=Root;SharedAccessKey=§b43=
https://a.example/c/b?sv=2022-11-02&sig=§a43%3D
https://maps.example/api?key=§a32&q=x
https://b.example/o?X-Amz-Signature=§h64
Cookie: sessionid=§l32; theme=dark
Set-Cookie: connect.sid=s%3A§a32; Path=/
PRIVATE-TOKEN: §a20
Ocp-Apim-Subscription-Key: §h32
Authorization: ApiKey §b60
Proxy-Authorization: Basic §b28
{"auths":{"r.example":{"auth":"§b40"}}}
//r.example/:_auth=§b32
client-key-data: §b120
PresharedKey = §b43=
psk="§p"
requirepass §a24
| Password | §p |
The admin password is §p.
my api key is §a32
TOKEN_GITHUB=§h40
jwtSecretProd: §a32
password: >-↵  §p
<key>APIToken</key>↵<string>§a32</string>
storePassword '§p'
API_SECRET ?= §a32
https://§h40@git.example/org/repo.git
jdbc:oracle:thin:scott/§p@db:1521/x
app:§p@tcp(db:3306)/app
amqps://user:§p@mq.example/vhost
DD_APP_KEY: §h40
process.env.SESSION_SECRET || "§a32"
requests.get(url, auth=("ci", "§p"))
{\"refresh_token\": \"§w40\"}
+  MAILER_PW=§p
  "encryptionKeyV2": "§h64",
ansible_become_pass: §p
headers.set("X-Auth-Token", "§uuid")
`);

const COMMANDS = lines(String.raw`
curl -u admin:§p https://a.example
curl -sS --user 'admin:§p' https://a.example
mysql -u root -p§p app
mysqldump -h db -uroot -p'§p' app
aws configure set aws_secret_access_key §b40
printf '§p' | wrangler secret put BILLING_API_KEY
echo "§a32" | docker login -u ci --password-stdin
docker login -u ci -p §p r.example
sshpass -p §p ssh ci@host
redis-cli -h cache -a §p ping
mongosh -u app -p §p
sqlcmd -S db -U sa -P '§p'
ldapsearch -x -D cn=admin -w §p
htpasswd -b .htpasswd ci §p
openssl pkcs12 -export -passout pass:§p
keytool -list -storepass §p
gh secret set DEPLOY --body "§a32"
az login --service-principal -u app -p §w34
az keyvault secret set --vault-name v --name db --value §p
kubectl create secret generic db --from-literal=url=§a24
aws ssm put-parameter --name /db --type SecureString --value §p
aws secretsmanager create-secret --name db --secret-string §p
npm config set //r.example/:_authToken §uuid
vault login §a24
zip -P §p out.zip a.txt
7z a -p§p out.7z a.txt
smbclient //host/share -U ci%§p
echo 'ci:§p' | chpasswd
echo §p | sudo -S apt update
wget --http-password=§p https://a.example
http -a ci:§p a.example
mosquitto_pub -u ci -P §p -t a
dotnet nuget push a.nupkg -k §l46
dotnet user-secrets set "Db:Main" "§p"
heroku config:set MAILGUN_KEY=§h32
pulumi config set --secret db §p
ConvertTo-SecureString "§p" -AsPlainText -Force
ssh-keygen -t ed25519 -N '§p' -f id
twine upload -u ci -p §p dist/*
rabbitmqctl add_user ci §p
curl https://a.example \↵  -u §a32:
gcloud secrets create db --data-file=- <<< "§p"
security unlock-keychain -p §p build.keychain
mvn deploy -Dgpg.passphrase=§p
sqlplus scott/§p@db
vercel env add STRIPE production <<< §a32
`);

const ISSUED = `
ghp_§a36 gho_§a36 github_pat_§a22_§a59 glpat-§w20 gldt-§w20 glrt-§w20 glptt-§h40 GR1348941§w20 AKIA§u16 ASIA§u16
ABSK§b120 AIza§w35 GOCSPX-§w28 ya29.§w80 1//0§w60 xoxb-§d12-§d12-§a24 xoxe-1-§u146 xapp-1-§u11-§d13-§h64
sk_live_§a24 rk_prod_§a24 whsec_§a32 sb_secret_§a22_§a8 sbp_§h40 sk-ant-api03-§w93AA sk-proj-§w120 sk-or-v1-§h64
gsk_§a52 xai-§a80 pplx-§a48 r8_§a37 hf_§a34 lsv2_pt_§h32_§h10 npm_§a36 pypi-AgE§w80 rubygems_§h48 dckr_pat_§w27
dop_v1_§h64 dapi§h32 dp.pt.§a43 dp.st.prd.§a43 hvs.§w95 §a14.atlasv1.§a67 pul-§h40 fo1_§w43 fm2_§b120 nfp_§a36
vcp_§a56 HRKU-AA§w58 pscale_pw_§w43 lin_api_§a40 ntn_§d11§a35 figd_§w40 PMAK-§h24-§h34 ATATT3§w180 pat§a14.§h64
shpat_§h32 sq0atp-§w22 EAAA§w60 SG.§w22.§w43 xkeysib-§h64-§a16 key-§h32 §h32-us14 re_§a8_§a24 SK§h32 §d10:AA§w33
glsa_§a32_§h8 glc_§b60 sntryu_§h64 NRAK-§u27 dt0c01.§u24.§u64 sqp_§h40 AKCp§a69 ops_eyJ§b250 AGE-SECRET-KEY-1§u58
sha256~§w43 tskey-auth-§a12-§a32 LTAI§a20 §a3§d1Q~§w34 eyJ§w20.eyJ§w40.§w43 phx_§a43 nvapi-§w64 tvly-§a32
hooks.slack.com/services/T0/B0/§a24 discord.com/api/webhooks/§d18/§w68 hooks.slack.com/triggers/T0/1/§h32 pnu_§a36
`
  .trim()
  .split(/\s+/)
  .map((token) => `It failed with ${token} again`);

const [LOWER, DIGITS] = ["abcdefghijklmnopqrstuvwxyz", "0123456789"];
const ALPHANUMERIC = LOWER + LOWER.toUpperCase() + DIGITS;
const ALPHABETS = {
  a: ALPHANUMERIC,
  b: `${ALPHANUMERIC}+/`,
  c: LOWER + LOWER.toUpperCase(),
  d: DIGITS,
  h: `${DIGITS}abcdef`,
  l: LOWER + DIGITS,
  u: `${LOWER.toUpperCase()}234567`,
  w: `${ALPHANUMERIC}-_`,
};
const WORDS = ["Zebra", "plum", "Otter", "window", "Lamp", "heron", "Moss", "cobalt"];

/** Fills a shape in. `parts` are the made-up values in it. */
export function madeUp(shape, seed = 1) {
  let state = [...shape].reduce((sum, char) => (sum * 31 + char.charCodeAt(0)) % 2147483647, seed) || 1;
  const pick = (items) => {
    state = (state * 48271) % 2147483647;
    return items[state % items.length];
  };
  const run = (kind, length) => Array.from({ length }, () => pick(ALPHABETS[kind])).join("");
  const parts = [];
  const text = shape.replace(/§(?:uuid|p|([a-z])(\d+))/g, (slot, kind, length) => {
    if (slot === "§p") parts.push(pick(WORDS) + pick(["", "", "!", "-", "_"]) + run("d", 2) + pick(WORDS));
    else if (slot === "§uuid") parts.push([8, 4, 4, 4, 12].map((size) => run("h", size)).join("-"));
    else parts.push(run(kind, Number(length)));
    return parts.at(-1);
  });
  return { text, parts };
}

/** Whether eight characters in a row of any made-up value are left. */
export const leaks = (text, parts) =>
  parts.some((part) => [...part.slice(7)].some((_, start) => text.includes(part.slice(start, start + 8))));

const SHAPES = [...NAMED, ...COMMANDS, ...ISSUED];
export const TUNING = SHAPES.filter((_, index) => index % 2 === 0);
export const HELD_OUT = SHAPES.filter((_, index) => index % 2 === 1);
